//! Global memory as a launch starts with it, and what the kernel has changed there.
//!
//! It consists of huge regions, one for each buffer. No bytes are kept for them: the interpreter
//! asks for a line when it first touches it.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::contents::{Generator, scramble};
use crate::kernel::{Description, put};
use crate::launch::Contents;

pub const LINE_SIZE: usize = 128;
pub type Line = [u8; LINE_SIZE];

/// Addresses that agree above this bit belong to the same region.
const REGION_SHIFT: u32 = 36;
/// The first three regions hold the module's data, the arguments and the dispatch packet.
pub const IMAGE: u64 = 1 << REGION_SHIFT;
pub const ARGUMENTS: u64 = 2 << REGION_SHIFT;
pub const PACKET: u64 = 3 << REGION_SHIFT;
const FIRST_BUFFER_REGION: u64 = 4;
/// The next region holds the flat addresses of LDS and scratch.
const LAST_BUFFER_REGION: u64 = 0x7fe;
/// A buffer starts just below a multiple of 4 GiB, so that a lost carry shows.
const BUFFER_START: u64 = (1 << 32) - 4096;

pub enum Source {
    Generated(Generator),
    Repeated(Vec<u8>),
    /// Zeros follow them.
    Bytes(Vec<u8>),
}

impl Source {
    pub fn of(contents: &Contents) -> Result<Source> {
        match contents {
            Contents::Generated(generator) => Ok(Source::Generated(*generator)),
            Contents::File(file) => {
                let name = file.display();
                let bytes = fs::read(file).with_context(|| format!("cannot read {name}"))?;
                ensure!(!bytes.is_empty(), "{name} is empty");
                Ok(Source::Repeated(bytes))
            }
            Contents::Struct(_) => anyhow::bail!("only a buffer can hold a struct"),
        }
    }

    /// `offset` counts from the source's first byte, and is a multiple of 4.
    fn fill(&self, offset: i64, address: u64, bytes: &mut [u8]) {
        match self {
            Source::Generated(generator) => {
                for (n, part) in (0..).zip(bytes.chunks_mut(4)) {
                    let word = generator.word(offset / 4 + n, address + 4 * n as u64);
                    part.copy_from_slice(&word.to_le_bytes()[..part.len()]);
                }
            }
            Source::Repeated(pattern) => {
                let rest = &pattern[offset.rem_euclid(pattern.len() as i64) as usize..];
                let stream = rest.iter().chain(pattern.iter().cycle());
                bytes.iter_mut().zip(stream).for_each(|(to, from)| *to = *from);
            }
            Source::Bytes(all) => {
                let rest = all.get(offset as usize..).unwrap_or_default();
                let count = rest.len().min(bytes.len());
                bytes[..count].copy_from_slice(&rest[..count]);
                bytes[count..].fill(0);
            }
        }
    }
}

struct Region {
    name: String,
    addresses: Range<u64>,
    source: Source,
    /// The address of the source's first byte.
    start: u64,
    /// Digests count from here, so that they don't depend on the length of the code before it.
    origin: u64,
}

/// The words of some memory that no longer have their first value.
#[derive(Default, Serialize)]
pub struct Output {
    words: u64,
    digest: u64,
}

#[derive(Default)]
pub struct Memory {
    regions: BTreeMap<u64, Region>,
}

pub fn buffer_address(number: u64) -> Result<u64> {
    let region = FIRST_BUFFER_REGION + number;
    ensure!(region <= LAST_BUFFER_REGION, "the launch has too many values and buffers");
    Ok((region << REGION_SHIFT) + BUFFER_START)
}

/// Gives variables what the host would write to them.
pub fn fill_variables(
    image: &mut [u8],
    kernel: &Description,
    variables: &BTreeMap<String, Contents>,
) -> Result<()> {
    for (name, contents) in variables {
        let place = kernel.variables.get(name).with_context(|| format!("no variable {name}"))?;
        let mut bytes = vec![0; place.len()];
        Source::of(contents)?.fill(0, 0, &mut bytes);
        put(image, place.start, &bytes).with_context(|| format!("{name} is outside the file"))?;
    }
    Ok(())
}

impl Memory {
    /// The first `fixed` bytes are never written.
    pub fn add_bytes(&mut self, name: &str, start: u64, bytes: Vec<u8>, fixed: u64) {
        let addresses = start..start + bytes.len() as u64;
        let (name, source, origin) = (name.into(), Source::Bytes(bytes), start + fixed);
        let region = Region { name, addresses, source, start, origin };
        self.regions.insert(start >> REGION_SHIFT, region);
    }

    /// It reaches `before` bytes back from its pointer, and `after` bytes on.
    pub fn add_buffer(
        &mut self,
        name: String,
        start: u64,
        [before, after]: [u64; 2],
        source: Source,
    ) -> Result<()> {
        let most = (1 << REGION_SHIFT) - BUFFER_START;
        ensure!(
            before <= BUFFER_START && after <= most,
            "{name} may reach {BUFFER_START} bytes before its pointer and {most} after it"
        );
        let addresses = start - before..start + after;
        let region = Region { name, addresses, source, start, origin: start };
        self.regions.insert(start >> REGION_SHIFT, region);
        Ok(())
    }

    pub fn fill_line(&self, address: u64, line: &mut Line) -> bool {
        let region = self.regions.get(&(address >> REGION_SHIFT));
        let Some(region) = region.filter(|region| region.addresses.contains(&address)) else {
            return false;
        };
        region.source.fill(address.wrapping_sub(region.start) as i64, address, line);
        true
    }

    /// By the names of the regions. Those of one name are summed.
    pub fn outputs(&self, written: &[(u64, &Line)]) -> BTreeMap<String, Output> {
        let mut outputs = BTreeMap::<&str, Output>::new();
        let mut first = [0; LINE_SIZE];
        for &(address, line) in written {
            self.fill_line(address, &mut first);
            let number = address >> REGION_SHIFT;
            let region = &self.regions[&number];
            let pairs = line.as_chunks::<4>().0.iter().zip(first.as_chunks::<4>().0);
            let mut changed = Output::default();
            for (n, (word, _)) in (0..).zip(pairs).filter(|(_, (now, before))| now != before) {
                let place = (address + 4 * n).wrapping_sub(region.origin) ^ number << REGION_SHIFT;
                let hash = scramble(scramble(place) ^ u64::from(u32::from_le_bytes(*word)));
                changed.words += 1;
                changed.digest = changed.digest.wrapping_add(hash);
            }
            if changed.words > 0 {
                let output = outputs.entry(&region.name).or_default();
                output.words += changed.words;
                output.digest = output.digest.wrapping_add(changed.digest);
            }
        }
        outputs.into_iter().map(|(name, output)| (name.into(), output)).collect()
    }

    /// The first words of a buffer, once the kernel has ended.
    pub fn words(&self, name: &str, count: u32, written: &[(u64, &Line)]) -> Result<Vec<u32>> {
        let region = self.regions.values().find(|region| region.name == name);
        let region = region.with_context(|| format!("there is no buffer {name} to read"))?;
        let size = 4 * u64::from(count);
        ensure!(region.start + size <= region.addresses.end, "{name} has under {count} words");
        let mut bytes = vec![0; (size as usize).next_multiple_of(LINE_SIZE)];
        region.source.fill(0, region.start, &mut bytes);
        for &(address, line) in written {
            put(&mut bytes, address.wrapping_sub(region.start) as usize, line);
        }
        let words = bytes.as_chunks().0.iter().take(count as usize);
        Ok(words.map(|word| u32::from_le_bytes(*word)).collect())
    }
}
