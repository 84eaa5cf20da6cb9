//! `Debug` for the public types that hold closures, or tables too large to print.

/// Implements `Debug` by showing the listed fields. One that ends in `()` is a method.
macro_rules! impl_debug {
    ($([$($generics:tt)*])? $name:ident $(<$($argument:tt),*>)?: $($field:ident $(($($none:tt)*))?),*) => {
        impl<$($($generics)*)?> std::fmt::Debug for $name $(<$($argument),*>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))
                    $(.field(stringify!($field), &self.$field $(($($none)*))?))*
                    .finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use impl_debug;
