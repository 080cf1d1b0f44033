//! Reads what it takes to start a kernel from a linked code object.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use object::elf::{ET_DYN, SHF_ALLOC, SHF_WRITE, SHT_PROGBITS};
use object::read::elf::SectionHeader;
use object::{Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, SymbolKind};
use object::{RelocationFlags, RelocationTarget};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_128;

use super::WAVE_SIZE;
use crate::kernel::{Description, Elf, choose, number_at, put, words_to_bytes};
use crate::launch::Triple;
use crate::memory::IMAGE;

const EF_AMDGPU_MACH: u32 = 0xff;
const EF_AMDGPU_MACH_GFX942: u32 = 0x4c;
const NT_AMDGPU_METADATA: u32 = 32;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;
/// The field of a descriptor that says how far off the kernel's code is.
const ENTRY_OFFSET: usize = 16;
/// `s_nop 0`
const PADDING: u64 = 0xbf80_0000;

#[derive(Deserialize)]
struct ModuleMetadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = ".name")]
    name: String,
    /// That of the kernel's descriptor.
    #[serde(rename = ".symbol")]
    symbol: String,
    #[serde(rename = ".args", default)]
    arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    segment_size: u32,
    #[serde(rename = ".vgpr_count")]
    vector_registers: u32,
    #[serde(rename = ".sgpr_count")]
    scalar_registers: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    max_threads: u32,
    #[serde(rename = ".reqd_workgroup_size")]
    required_block: Option<Triple>,
}

#[derive(Deserialize)]
pub struct Argument {
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
    #[serde(rename = ".value_kind")]
    pub kind: String,
    #[serde(rename = ".type_name")]
    type_name: Option<String>,
}

impl Argument {
    pub fn place(&self) -> Range<usize> {
        self.offset as usize..self.offset as usize + self.size as usize
    }
}

/// Addresses count from the start of the image.
pub struct CodeObject {
    pub description: Description,
    pub other_kernels: Vec<String>,
    /// Relocated to `IMAGE`.
    pub image: Vec<u8>,
    pub writable_from: u64,
    pub entry: u64,
    pub hidden_arguments: Vec<Argument>,
    pub segment_size: u32,
    pub scalar_registers: u32,
    pub lds_bytes: u32,
    pub scratch_bytes: u32,
    pub user_scalar_count: usize,
    /// The descriptor's KERNEL_CODE_PROPERTIES.
    pub properties: u64,
}

fn read_metadata(elf: &Elf) -> Result<ModuleMetadata> {
    for section in elf.sections() {
        let mut notes = section.elf_section_header().notes(elf.endian(), elf.data())?;
        while let Some(note) = notes.as_mut().map_or(Ok(None), |notes| notes.next())? {
            if note.n_type(elf.endian()) == NT_AMDGPU_METADATA
                && let Ok(metadata) = rmp_serde::from_slice(note.desc())
            {
                return Ok(metadata);
            }
        }
    }
    bail!("the target triple must be amdgcn-amd-amdhsa")
}

/// Returns the image, and where its last writable section starts.
fn read_image(elf: &Elf) -> Result<(Vec<u8>, u64)> {
    let (mut image, mut writable_from) = (Vec::new(), 0);
    for section in elf.sections() {
        let flags = section.elf_section_header().sh_flags(elf.endian()) as u32;
        if flags & SHF_ALLOC != 0 {
            let end = section.address().saturating_add(section.size());
            ensure!(end <= u32::MAX.into(), "the code object takes over 4 GiB");
            image.resize(image.len().max(end as usize), 0);
            put(&mut image, section.address() as usize, section.data()?);
        }
        if flags & SHF_WRITE != 0 {
            writable_from = writable_from.max(section.address());
        }
    }
    for (place, relocation) in elf.dynamic_relocations().into_iter().flatten() {
        match relocation.flags() {
            RelocationFlags::Elf { r_type: R_AMDGPU_ABS64 | R_AMDGPU_RELATIVE64 } => {}
            other => bail!("unknown relocation {other:?}"),
        }
        let base = match (relocation.target(), elf.dynamic_symbol_table()) {
            (RelocationTarget::Symbol(index), Some(table)) => {
                table.symbol_by_index(index)?.address()
            }
            _ => 0,
        };
        let address = IMAGE.wrapping_add(base).wrapping_add_signed(relocation.addend());
        put(&mut image, place as usize, &address.to_le_bytes()).context("a bad relocation")?;
    }
    Ok((image, writable_from))
}

/// Of the code and data, without what changes if only the file's other kernels do.
fn digest(elf: &Elf, image: &[u8], kernel: &Metadata, others: &[Metadata]) -> Result<String> {
    let mut kept: Vec<_> = image.iter().copied().map(Some).collect();
    for symbol in elf.symbols() {
        let (name, start) = (symbol.name()?, symbol.address() as u32 as usize);
        let mut end = start + symbol.size() as u32 as usize;
        let place = if name == kernel.symbol {
            start + ENTRY_OFFSET..start + ENTRY_OFFSET + 8
        } else if others.iter().any(|other| name == other.name || name == other.symbol) {
            while number_at(image, end, 4).is_ok_and(|word| word == PADDING) {
                end += 4;
            }
            start..end
        } else {
            continue;
        };
        kept.get_mut(place).context("a symbol is outside the file")?.fill(None);
    }
    let mut bytes = words_to_bytes(&[kernel.vector_registers, kernel.scalar_registers]);
    for section in elf.sections() {
        let header = section.elf_section_header();
        let is_loaded = header.sh_flags(elf.endian()) as u32 & SHF_ALLOC != 0;
        if is_loaded && header.sh_type(elf.endian()) == SHT_PROGBITS {
            let contents = &kept[section.address() as usize..][..section.size() as usize];
            bytes.extend(contents.iter().flatten());
        }
    }
    Ok(format!("{:x}", xxh3_128(&bytes)))
}

impl CodeObject {
    pub fn load(elf: &Elf, wanted: Option<&str>) -> Result<CodeObject> {
        let (header, endian) = (elf.elf_header(), elf.endian());
        let is_gfx942 = header.e_flags.get(endian) & EF_AMDGPU_MACH == EF_AMDGPU_MACH_GFX942;
        ensure!(is_gfx942, "of AMD's GPUs, only gfx942 can be executed");
        ensure!(header.e_type.get(endian) == ET_DYN, "link the object first, with ld.lld -shared");

        let mut kernels = read_metadata(elf)?.kernels;
        let names: Vec<_> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
        let metadata = kernels.remove(choose(&names, wanted)?);
        let (image, writable_from) = read_image(elf)?;
        let mut variables = BTreeMap::new();
        for symbol in elf.symbols().chain(elf.dynamic_symbols()) {
            if symbol.kind() == SymbolKind::Data {
                let (start, size) = (symbol.address() as u32 as usize, symbol.size() as u32);
                variables.insert(symbol.name()?.to_owned(), start..start + size as usize);
            }
        }
        let descriptor =
            variables.get(&metadata.symbol).context("the kernel has no descriptor")?.start;
        variables.retain(|name, _| !name.ends_with(".kd"));
        let field = |offset, size| number_at(&image, descriptor + offset, size);
        let resources = field(52, 4)?; // COMPUTE_PGM_RSRC2

        let digest = digest(elf, &image, &metadata, &kernels)?;

        let arguments = metadata.arguments.into_iter();
        let (hidden, explicit): (Vec<_>, _) =
            arguments.partition(|it| it.kind.starts_with("hidden"));
        let description = Description {
            processor: "gfx942",
            symbol: metadata.name,
            digest,
            registers: metadata.vector_registers,
            wave_size: WAVE_SIZE,
            max_threads: metadata.max_threads,
            required_block: metadata.required_block,
            max_grid_threads: u32::MAX.into(),
            group_axes: [7, 8, 9].map(|bit| resources >> bit & 1 == 1),
            // The language in the metadata is OpenCL for any module with ROCm's device libraries.
            is_opencl: explicit.iter().any(|argument| argument.type_name.is_some()),
            parameters: explicit.iter().map(Argument::place).collect(),
            variables,
        };
        Ok(CodeObject {
            description,
            other_kernels: kernels.into_iter().map(|kernel| kernel.name).collect(),
            writable_from,
            entry: (descriptor as u64).wrapping_add(field(ENTRY_OFFSET, 8)?),
            hidden_arguments: hidden,
            segment_size: metadata.segment_size,
            scalar_registers: metadata.scalar_registers,
            lds_bytes: field(0, 4)? as u32,
            scratch_bytes: field(4, 4)? as u32,
            user_scalar_count: (resources >> 1 & 31) as usize,
            properties: field(56, 2)?,
            image,
        })
    }
}
