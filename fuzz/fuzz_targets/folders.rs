//! The folder that `ExternalCensus` writes for any space. The input edits, swaps, deletes or restores
//! the files of three runs. The next run must then be right, or refuse the folder and leave it alone.
//! If the checksums are made right again, it may count wrongly, but must not panic or hang.
#![no_main]

use searchspace::{Census, ExternalCensus, ExternalError, Limits, SearchSpace};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, process};

type Files = BTreeMap<String, Vec<u8>>;

const MANIFEST: &str = "searchspace-census";
const GOAL: u8 = 39;

static FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| env::temp_dir().join(format!("searchspace-fuzz-{}", process::id())));
/// The folder after each run. The last run completes the census.
static STAGES: LazyLock<[Files; 3]> = LazyLock::new(|| {
    [(2, 1), (5, 2), (99, 1)].map(|(depth, threads)| {
        _ = census().threads(threads).limits(Limits::new().depth(depth)).run().unwrap();
        read_folder()
    })
});

struct Numbers;

impl SearchSpace for Numbers {
    type State = u8;
    type Move = ();

    fn successors(&self, &n: &u8, mut emit: impl FnMut((), u8)) {
        emit((), (n % 40 + 1) % 40);
        emit((), n % 40 * 2 % 40);
    }
}

fn census() -> ExternalCensus<'static, Numbers, true> {
    let to_bytes = |&n: &u8, bytes: &mut Vec<u8>| bytes.resize(1 + usize::from(n % 3), n);
    let census = ExternalCensus::with_bytes(&Numbers, [1], to_bytes, |it| it.first().copied());
    census.name("numbers").disk(&*FOLDER).limits(Limits::new().memory(1 << 20))
}

fn read_folder() -> Files {
    let names = fs::read_dir(&*FOLDER).unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| name.into_string().unwrap()).filter(|name| !name.contains('.'));
    names.map(|name| (name.clone(), fs::read(FOLDER.join(name)).unwrap())).collect()
}

fn edit(files: &mut Files, [action, file, low, high, value]: [u8; 5]) {
    let pick = |files: &Files, index: u8| {
        let file = files.iter().nth(usize::from(index) % files.len().max(1));
        file.map(|(name, bytes)| (name.clone(), bytes.clone())).unwrap_or_default()
    };
    let (name, mut bytes) = pick(&STAGES[2], file);
    let at = usize::from(u16::from_le_bytes([low, high]));
    bytes = files.remove(&name).unwrap_or(bytes);
    let len = bytes.len();
    match action % 8 {
        0 => return,
        1 => bytes = pick(&STAGES[usize::from(value) % 3], low).1,
        2 => bytes.resize(at % 1024, value),
        _ if len == 0 => {}
        3 => bytes[at % len..].iter_mut().take(8).for_each(|byte| *byte = value),
        4 => bytes[at % len] ^= 1 << (value % 8),
        _ => bytes[at % len] = value,
    }
    files.insert(name, bytes);
}

/// Makes the checksums of the parts and of the manifest's payload right. See `docs/formats.md`.
fn reseal(files: &mut Files) -> Option<()> {
    let mut manifest = files.get(MANIFEST)?.clone();
    let subject_len = u32::from_le_bytes(*manifest.get(12..)?.first_chunk()?) as usize;
    let (payload, checksum) = manifest.get_mut(28 + subject_len..)?.split_last_chunk_mut()?;
    let (head, rest) = payload.as_chunks_mut().0.split_at_mut_checked(4)?;
    let records = rest.get_mut(u64::from_le_bytes(head[2]) as usize..).unwrap_or_default();
    for (index, record) in records.chunks_exact_mut(6).enumerate() {
        let [depth, len] = [record[1], record[2]].map(u64::from_le_bytes);
        let part = files.get(&format!("searchspace-part-{index}-{depth}"));
        if let Some(bytes) = part.and_then(|part| part.get(..len as usize)) {
            record[3] = u64::from(crc32fast::hash(bytes)).to_le_bytes();
        }
    }
    *checksum = crc32fast::hash(payload).to_le_bytes();
    files.insert(MANIFEST.to_owned(), manifest).map(drop)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [stage, flags, edits @ ..] = data else { return };
    let [is_forged, is_search, is_trusted, has_threads] = [1, 2, 4, 8].map(|bit| flags & bit > 0);
    let sound = &STAGES[usize::from(*stage) % 3];
    let mut files = sound.clone();
    edits.as_chunks().0.iter().for_each(|&change| edit(&mut files, change));
    if is_forged {
        reseal(&mut files);
    }
    _ = fs::remove_dir_all(&*FOLDER);
    fs::create_dir(&*FOLDER).unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(FOLDER.join(name), bytes).unwrap());

    let census = census().threads(1 + usize::from(has_threads));
    let census = if is_trusted { census.assume_unchanged() } else { census };
    let expected = Census::new(&Numbers, [1]).run();
    let is_right = match is_search {
        true => census.search([GOAL]).map(|report| {
            assert!(report.path().is_none_or(|path| path.replay(&Numbers).is_ok()));
            report.path().map(|path| path.len()) == expected.max_depth()
        }),
        false => census.run().map(|report| report.counts() == expected.counts()),
    };
    match is_right {
        _ if is_forged && files != *sound => {}
        Ok(is_right) => assert!(is_right),
        Err(ExternalError::File { .. }) => assert!(files != *sound && read_folder() == files),
        Err(error) => panic!("{error}"),
    }
    fs::remove_dir_all(&*FOLDER).unwrap();
});
