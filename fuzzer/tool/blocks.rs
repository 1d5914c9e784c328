//! Finding the basic blocks of x86-64 code, with or without symbols.

use anyhow::{Context, Result, ensure};
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic};

use super::elf::Elf;

/// Version 1, with a 4-byte pointer, a 4-byte count and a table of 4-byte offsets: what all linkers write.
const UNWIND_INDEX_HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

/// The addresses at which blocks start, ascending.
pub fn find(elf: &Elf) -> Result<Vec<u32>> {
    let text = elf.section(".text").context("it has no .text section")?;
    ensure!(text.address + text.size <= u64::from(u32::MAX), "its code lies above 4 GB");
    let code = elf.section_bytes(".text")?;
    let mut starts = function_starts(elf)?;
    starts.retain(|start| (text.address..text.address + text.size).contains(start));
    starts.push(text.address + text.size);
    let mut blocks = Vec::new();
    for function in starts.windows(2) {
        let bytes = &code[(function[0] - text.address) as usize..(function[1] - text.address) as usize];
        sweep(bytes, function[0], &mut blocks);
    }
    Ok(blocks)
}

/// From the unwinder's index, which stripping leaves in place.
fn function_starts(elf: &Elf) -> Result<Vec<u64>> {
    let index = elf.section(".eh_frame_hdr").context("it has no unwind tables")?;
    let bytes = elf.section_bytes(".eh_frame_hdr")?;
    ensure!(
        bytes.starts_with(&UNWIND_INDEX_HEADER) && bytes.len() >= 12,
        "its unwind index has an unknown form"
    );
    let start = |entry: &[u8]| {
        index.address.wrapping_add_signed(bytemuck::pod_read_unaligned::<i32>(&entry[..4]).into())
    };
    let mut starts: Vec<u64> = bytes[12..].chunks_exact(8).map(start).collect();
    starts.sort_unstable();
    starts.dedup();
    Ok(starts)
}

/// Adds the function's entry, the targets of its jumps, and what follows a jump or return. Only the start of
/// a decoded instruction qualifies, since a breakpoint anywhere else would change the code.
fn sweep(code: &[u8], address: u64, blocks: &mut Vec<u32>) {
    let mut decoder = Decoder::with_ip(64, code, address, DecoderOptions::NONE);
    let mut instruction = Instruction::default();
    let (mut is_instruction, mut is_leader) = (vec![false; code.len()], vec![false; code.len()]);
    let mut starts_block = true;
    while decoder.can_decode() {
        let at = decoder.position();
        decoder.decode_out(&mut instruction);
        if instruction.is_invalid() {
            break;
        }
        if matches!(instruction.mnemonic(), Mnemonic::Nop | Mnemonic::Int3) {
            continue;
        }
        is_instruction[at] = true;
        is_leader[at] |= starts_block;
        let flow = instruction.flow_control();
        starts_block = !matches!(flow, FlowControl::Next | FlowControl::Call | FlowControl::IndirectCall);
        if matches!(flow, FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch)
            && let Some(target) =
                is_leader.get_mut(instruction.near_branch_target().wrapping_sub(address) as usize)
        {
            *target = true;
        }
    }
    blocks.extend(
        (0..code.len())
            .filter(|&at| is_leader[at] && is_instruction[at])
            .map(|at| address as u32 + at as u32),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks(code: &[u8]) -> Vec<u32> {
        let mut blocks = Vec::new();
        sweep(code, 100, &mut blocks);
        blocks
    }

    #[test]
    fn both_arms_of_a_branch_are_blocks_and_padding_is_not() {
        // je +2; xor eax, eax; ret; nop; ret
        assert_eq!(blocks(&[0x74, 0x02, 0x31, 0xc0, 0xc3, 0x90, 0xc3]), [100, 102, 104, 106]);
    }

    #[test]
    fn a_jump_into_an_instruction_plants_nothing_there() {
        // je +1; xor eax, eax
        assert_eq!(blocks(&[0x74, 0x01, 0x31, 0xc0]), [100, 102]);
    }
}
