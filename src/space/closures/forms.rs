//! The forms in which a closure can give its moves, and how each becomes a label and a state.
//!
//! The items are `pub` because they appear in bounds. No other crate can name them.

use std::marker::PhantomData;

/// A way to get the moves of a state from a closure of type `F`.
pub trait Form<State, Move, F> {
    /// Whether a move's label says more than its cost, and so may differ from that of the move back.
    const IS_LABELLED: bool = false;
    const HAS_UNIT_COSTS: bool = true;

    fn moves(closure: &F, state: &State, emit: impl FnMut(Move, State));

    fn cost(_: &Move) -> u64 {
        1
    }
}

/// The closure returns an iterator: of states, or else of tuples with `Items = (Shape, Hint)`.
#[derive(Debug)]
pub struct Returned<Items = ()>(PhantomData<Items>);

/// The closure passes tuples of type `T` to a callback.
#[derive(Debug)]
pub struct Emitted<T, Hint>(PhantomData<(T, Hint)>);

impl<State, I, F> Form<State, (), F> for Returned
where
    F: Fn(&State) -> I,
    I: IntoIterator<Item = State>,
{
    #[inline(always)]
    fn moves(closure: &F, state: &State, mut emit: impl FnMut((), State)) {
        for_each_state(
            closure(state).into_iter(),
            #[inline(always)]
            |next| emit((), next),
        );
    }
}

/// Calls `take` for each state, by the kind of loop that compiles to better code.
///
/// A filter or a chain is best left to drive the loop. So is a state with a spare value for `None`,
/// which `next` would copy in pieces. In the other cases `for` is more often inlined and unrolled.
#[inline(always)]
pub(crate) fn for_each_state<State>(
    states: impl Iterator<Item = State>,
    mut take: impl FnMut(State),
) {
    let (least, most) = states.size_hint();
    if most != Some(least) || size_of::<Option<State>>() == size_of::<State>() {
        return states.for_each(take);
    }
    for state in states {
        take(state);
    }
}

impl<State, I, T, F, Shape, Hint> Form<State, T::Move, F> for Returned<(Shape, Hint)>
where
    F: Fn(&State) -> I,
    I: IntoIterator<Item = T>,
    T: MoveTuple<State, Shape, Hint, Cost: Unsigned>,
{
    const IS_LABELLED: bool = T::IS_LABELLED;
    const HAS_UNIT_COSTS: bool = T::HAS_UNIT_COSTS;

    #[inline(always)]
    fn moves(closure: &F, state: &State, mut emit: impl FnMut(T::Move, State)) {
        closure(state).into_iter().for_each(
            #[inline(always)]
            |tuple| tuple.pass_to(&mut emit),
        );
    }
    fn cost(step: &T::Move) -> u64 {
        T::cost(step)
    }
}

impl<State, T, F, Hint> Form<State, T::Move, F> for Emitted<T, Hint>
where
    F: Fn(&State, &mut dyn FnMut(T)),
    T: MoveTuple<State, Labelled, Hint, Cost: Unsigned>,
{
    const IS_LABELLED: bool = true;
    const HAS_UNIT_COSTS: bool = T::HAS_UNIT_COSTS;

    /// A closure cannot be generic, hence the `dyn`. Where the closure is inlined, so is `emit`.
    #[inline(always)]
    fn moves(closure: &F, state: &State, mut emit: impl FnMut(T::Move, State)) {
        // An attribute is allowed on a closure only where it is an argument.
        let mut emit = std::convert::identity(
            #[inline(always)]
            |tuple: T| tuple.pass_to(&mut emit),
        );
        closure(state, &mut emit);
    }
    fn cost(step: &T::Move) -> u64 {
        T::cost(step)
    }
}

/// The shape `(next, cost)`.
#[derive(Debug)]
pub struct Weighted;

/// The shapes `(label, next)` and `(label, next, cost)`.
#[derive(Debug)]
pub struct Labelled;

/// One move, as a closure gives it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a move to a state of type `{State}`",
    note = "write `(label, next)` or `(label, next, cost)`; in `from_weighted_fn`, `(next, cost)`"
)]
pub trait MoveTuple<State, Shape, Hint = ()> {
    type Move;
    type Cost;
    const IS_LABELLED: bool = true;
    const HAS_UNIT_COSTS: bool = false;

    fn pass_to(self, emit: &mut impl FnMut(Self::Move, State));
    fn cost(step: &Self::Move) -> u64;
}

impl<State, C: MoveCost, Hint: CostHint<C>> MoveTuple<State, Weighted, Hint> for (State, C) {
    type Move = u64;
    type Cost = C;
    const IS_LABELLED: bool = false;

    #[inline(always)]
    fn pass_to(self, emit: &mut impl FnMut(u64, State)) {
        emit(self.1.to_u64(), self.0);
    }
    fn cost(&cost: &u64) -> u64 {
        cost
    }
}

impl<State, Label, Hint> MoveTuple<State, Labelled, Hint> for (Label, State) {
    type Move = Label;
    type Cost = u64;
    const HAS_UNIT_COSTS: bool = true;

    #[inline(always)]
    fn pass_to(self, emit: &mut impl FnMut(Label, State)) {
        emit(self.0, self.1);
    }
    fn cost(_: &Label) -> u64 {
        1
    }
}

impl<State, Label, C: MoveCost, Hint: CostHint<C>> MoveTuple<State, Labelled, Hint>
    for (Label, State, C)
{
    type Move = (Label, u64);
    type Cost = C;

    #[inline(always)]
    fn pass_to(self, emit: &mut impl FnMut((Label, u64), State)) {
        emit((self.0, self.2.to_u64()), self.1);
    }
    fn cost(step: &(Label, u64)) -> u64 {
        step.1
    }
}

/// Makes a cost whose type is left open, such as `1` or `weight.into()`, a `u64`.
///
/// The constructors put an `impl CostHint<u64>` into the type of the space. It hints at every `C`,
/// but for an unknown one the compiler takes the declared bound. Otherwise a literal would be an
/// `i32`, whose arithmetic wraps far sooner, and `into()` would not compile.
pub trait CostHint<C> {}

impl<Hint, C> CostHint<C> for Hint {}

/// A cost that a constructor accepts: an unsigned integer, or an `i32`.
///
/// A literal is an `i32` in a space that nothing uses yet, because the hint works only where the
/// space is used. [`Unsigned`] refuses any `i32` that is left there.
#[diagnostic::on_unimplemented(
    message = "the cost of a move must be an unsigned integer, not `{Self}`",
    note = "convert it to `u64`; for floats, use `searchspace::dijkstra` or `costs::FixedPoint`"
)]
pub trait MoveCost: TryInto<u64> {
    #[inline(always)]
    fn to_u64(self) -> u64 {
        self.try_into().ok().expect("the cost of a move does not fit a `u64`")
    }
}

impl MoveCost for i32 {}

/// The cost of a move in a space that can be searched.
#[diagnostic::on_unimplemented(
    message = "the cost of a move must be an unsigned integer, not `{Self}`",
    note = "a cost cannot be negative; if it never is, convert it to `u64`"
)]
pub trait Unsigned {}

macro_rules! unsigned_costs {
    ($($number:ty),*) => {$(
        impl MoveCost for $number {}
        impl Unsigned for $number {}
    )*};
}
unsigned_costs!(u8, u16, u32, u64, u128, usize);
