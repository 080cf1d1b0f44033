//! Reads what it takes to start a kernel from a cubin.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use object::{Object, ObjectSection, ObjectSymbol, SectionIndex};
use object::{RelocationFlags, RelocationTarget};
use xxhash_rust::xxh3::xxh3_128;

use super::{BANK_COUNT, RESERVED_SHARED, WARP_SIZE};
use crate::kernel::{Description, Elf, MAX_BLOCK_THREADS, choose, number_at, put};
use crate::launch::Triple;
use crate::memory::IMAGE;

const STO_CUDA_ENTRY: u8 = 0x10;
/// Addresses of 64 bits, in the symbol's own space or generic.
const ADDRESS_RELOCATIONS: [u32; 2] = [2, 4];
/// What stands for the address of `__assertfail`, as in `interpreter/sm_90/control.cpp`.
const ASSERT_FAIL: u64 = 1;
const SECTION_ALIGNMENT: usize = 256;
const MAX_GRID_BLOCKS: u64 = (1 << 31) - 1;

// Attributes in the .nv.info sections. Only those of one format have a body.
const SIZED_FORMAT: u64 = 4;
const MAX_THREADS: u64 = 0x05;
const PARAMETER_BANK: u64 = 0x0a;
const REQUIRED_BLOCK: u64 = 0x10;
const STACK_SIZE: u64 = 0x12;
const PARAMETER: u64 = 0x17;
const REGISTER_COUNT: u64 = 0x2f;
/// As PARAMETER, in a kernel with over 4 KiB of them.
const LARGE_PARAMETER: u64 = 0x45;

/// S2R and S2UR, in the low 12 bits. The tenth byte names the special register.
const SPECIAL_READS: [u16; 2] = [0x919, 0x9c3];
const SR_CTAID_X: u8 = 0x25;

pub struct Cubin {
    pub description: Description,
    pub symbol_index: usize,
    /// Global variables and the banks of constants, relocated to `IMAGE`.
    pub image: Vec<u8>,
    /// Where each bank lies in the image. Bank 0 is made for each launch.
    pub banks: [Range<usize>; BANK_COUNT],
    pub stack_bytes: u32,
    /// With the part that every block reserves.
    pub shared_bytes: u32,
}

/// Each attribute of a section, with its body.
fn attributes<'data>(elf: &Elf<'data>, section: &str) -> Result<Vec<(u64, &'data [u8])>> {
    let mut rest = elf.section_by_name(section).map_or(Ok(&[][..]), |it| it.data())?;
    let mut found = Vec::new();
    while !rest.is_empty() {
        let (format, attribute) = (number_at(rest, 0, 1)?, number_at(rest, 1, 1)?);
        let size = number_at(rest, 2, 2)? as usize * usize::from(format == SIZED_FORMAT);
        let (body, after) = rest[4..].split_at_checked(size).context("the file is cut short")?;
        found.push((attribute, body));
        rest = after;
    }
    Ok(found)
}

fn shape(attributes: &[(u64, &[u8])], wanted: u64) -> Option<Triple> {
    let (_, body) = attributes.iter().find(|(attribute, _)| *attribute == wanted)?;
    Some([0, 4, 8].map(|offset| number_at(body, offset, 4).unwrap_or(1) as u32))
}

/// Where the parameters lie in bank 0.
fn parameters(attributes: &[(u64, &[u8])]) -> Result<Vec<Range<usize>>> {
    let (mut first, mut places) = (0, BTreeMap::new());
    for &(attribute, body) in attributes {
        let field = |offset, size| number_at(body, offset, size).map(|number| number as usize);
        match attribute {
            PARAMETER_BANK => first = field(4, 2)?,
            PARAMETER => _ = places.insert(field(4, 2)?, (field(6, 2)?, field(8, 4)? >> 18)),
            LARGE_PARAMETER => _ = places.insert(field(4, 2)?, (field(6, 2)?, field(8, 2)?)),
            _ => {}
        }
    }
    Ok(places.into_values().map(|(offset, size)| first + offset..first + offset + size).collect())
}

/// The data of a module that one of its kernels can see.
struct Image {
    bytes: Vec<u8>,
    starts: HashMap<SectionIndex, usize>,
    banks: [Range<usize>; BANK_COUNT],
}

impl Image {
    fn read(elf: &Elf, kernel: &str) -> Result<Image> {
        let mut image =
            Image { bytes: Vec::new(), starts: HashMap::new(), banks: Default::default() };
        let mut sections: Vec<_> = elf.sections().collect();
        // Variables come first, so that their addresses don't depend on the compiler's constants.
        sections.sort_by_key(|section| std::cmp::Reverse(section.name().ok()));
        for section in &sections {
            let name = section.name()?;
            let shared_name = name.strip_suffix(kernel).and_then(|it| it.strip_suffix('.'));
            let bank = [Some(name), shared_name].into_iter().flatten().find_map(|name| {
                name.strip_prefix(".nv.constant")?
                    .parse()
                    .ok()
                    .filter(|n| (1..BANK_COUNT).contains(n))
            });
            if bank.is_some() || name.starts_with(".nv.global") {
                let start = image.bytes.len();
                let end = start + section.size() as u32 as usize;
                image.bytes.resize(end.next_multiple_of(SECTION_ALIGNMENT), 0);
                put(&mut image.bytes, start, section.data()?);
                image.starts.insert(section.index(), start);
                if let Some(bank) = bank {
                    image.banks[bank] = start..end;
                }
            }
        }
        image.relocate(elf)?;
        Ok(image)
    }

    /// None for a symbol that is no data, such as an external function.
    fn offset_of<'data>(&self, symbol: &impl ObjectSymbol<'data>) -> Option<usize> {
        Some(self.starts.get(&symbol.section_index()?)? + symbol.address() as u32 as usize)
    }

    fn relocate(&mut self, elf: &Elf) -> Result<()> {
        for (&index, &start) in &self.starts {
            for (place, relocation) in elf.section_by_index(index)?.relocations() {
                let symbol = match (relocation.flags(), relocation.target()) {
                    (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(symbol))
                        if ADDRESS_RELOCATIONS.contains(&r_type) =>
                    {
                        elf.symbol_by_index(symbol)?
                    }
                    (other, _) => bail!("unknown relocation {other:?}"),
                };
                let address = match self.offset_of(&symbol) {
                    Some(offset) => {
                        (IMAGE + offset as u64).wrapping_add_signed(relocation.addend())
                    }
                    None if symbol.name()? == "__assertfail" => ASSERT_FAIL,
                    None => 0,
                };
                put(&mut self.bytes, start + place as u32 as usize, &address.to_le_bytes())
                    .context("a bad relocation")?;
            }
        }
        Ok(())
    }

    fn variables(&self, elf: &Elf) -> Result<BTreeMap<String, Range<usize>>> {
        let mut variables = BTreeMap::new();
        for symbol in elf.symbols().filter(|symbol| symbol.size() > 0) {
            if let Some(start) = self.offset_of(&symbol) {
                variables
                    .insert(symbol.name()?.into(), start..start + symbol.size() as u32 as usize);
            }
        }
        Ok(variables)
    }
}

fn reads_block_id(code: &[u8], axis: u8) -> bool {
    code.as_chunks::<16>().0.iter().any(|instruction| {
        let opcode = u16::from_le_bytes([instruction[0], instruction[1]]) & 0xfff;
        SPECIAL_READS.contains(&opcode) && instruction[9] == SR_CTAID_X + axis
    })
}

impl Cubin {
    pub fn load(elf: &Elf, wanted: Option<&str>) -> Result<Cubin> {
        let header = elf.elf_header();
        let shift = if header.e_ident.abi_version < 8 { 0 } else { 8 };
        let processor = header.e_flags.get(elf.endian()) >> shift & 0xff;
        ensure!(
            processor == 90,
            "of NVIDIA's GPUs, only sm_90 can be executed, not sm_{processor}"
        );

        let kernels: Vec<_> =
            elf.symbols().filter(|it| it.elf_symbol().st_other & STO_CUDA_ENTRY != 0).collect();
        let names = kernels.iter().map(ObjectSymbol::name).collect::<Result<Vec<_>, _>>()?;
        let position = choose(&names, wanted)?;
        let (name, symbol_index) = (names[position], kernels[position].index().0);
        let section = |kind| elf.section_by_name(&format!("{kind}.{name}"));
        let code = section(".text").context("the kernel has no code")?.data()?;

        let (own, common) =
            (attributes(elf, &format!(".nv.info.{name}"))?, attributes(elf, ".nv.info")?);
        let figure = |wanted| {
            let is_ours = |body| number_at(body, 0, 4).is_ok_and(|it| it == symbol_index as u64);
            let found =
                common.iter().find(|&&(attribute, body)| attribute == wanted && is_ours(body));
            found.map_or(Ok(0), |(_, body)| number_at(body, 4, 4).map(|number| number as u32))
        };
        let (registers, stack_bytes) = (figure(REGISTER_COUNT)?, figure(STACK_SIZE)?);
        ensure!(stack_bytes <= 512 << 10, "the size of the kernel's stack is not known");
        let shared_bytes = section(".nv.shared").map_or(0, |section| section.size() as u32);
        let image = Image::read(elf, name)?;
        let costs = [registers, stack_bytes, shared_bytes].map(u32::to_le_bytes);
        let required_block = shape(&own, REQUIRED_BLOCK);
        let largest = shape(&own, MAX_THREADS).or(required_block);

        let description = Description {
            processor: "sm_90",
            symbol: name.into(),
            digest: format!("{:x}", xxh3_128(&[code, &image.bytes, costs.as_flattened()].concat())),
            registers,
            wave_size: WARP_SIZE,
            max_threads: largest
                .map_or(MAX_BLOCK_THREADS, |it| it.into_iter().fold(1, u32::saturating_mul)),
            required_block,
            max_grid_threads: MAX_GRID_BLOCKS * u64::from(MAX_BLOCK_THREADS),
            group_axes: [0, 1, 2].map(|axis| reads_block_id(code, axis)),
            is_opencl: false,
            parameters: parameters(&own)?,
            variables: image.variables(elf)?,
        };
        Ok(Cubin {
            description,
            symbol_index,
            image: image.bytes,
            banks: image.banks,
            stack_bytes: stack_bytes.next_multiple_of(16),
            shared_bytes: shared_bytes.max(RESERVED_SHARED),
        })
    }
}
