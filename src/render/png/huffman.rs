//! Huffman codes in the canonical form that deflate takes.

const LONGEST: u8 = 15;

/// Bits in the order in which they are written, lowest first.
#[derive(Clone, Copy, Default)]
pub struct Code {
    pub bits: u64,
    pub length: u32,
}

impl Code {
    #[inline(always)]
    pub fn then(self, next: Self) -> Self {
        Self {
            bits: self.bits | next.bits << self.length,
            length: self.length + next.length,
        }
    }
}

/// A code for every symbol, also for those counted zero times.
pub fn codes<const N: usize>(counts: &[u32; N]) -> [Code; N] {
    // Treating rare symbols as less rare flattens the tree until deflate accepts it.
    let mut floor = counts.iter().sum::<u32>() / 8192 + 1;
    loop {
        let lengths = depths(counts.map(|count| count.max(floor)));
        if lengths.iter().all(|&length| length <= LONGEST) {
            return canonical(lengths);
        }
        floor *= 2;
    }
}

/// Each leaf's depth in the Huffman tree. Merged nodes arise in order of weight, so two queues
/// do the work of a heap.
fn depths<const N: usize>(weights: [u32; N]) -> [u8; N] {
    let mut order: [usize; N] = std::array::from_fn(|symbol| symbol);
    order.sort_unstable_by_key(|&symbol| weights[symbol]);
    let mut weight: Vec<u32> = order.iter().map(|&symbol| weights[symbol]).collect();
    let mut parent = vec![0; 2 * N - 1];
    let (mut leaf, mut merged) = (0, N);
    for node in N..2 * N - 1 {
        let mut sum = 0;
        for _ in 0..2 {
            let leaf_is_lighter = leaf < N && (merged == node || weight[leaf] <= weight[merged]);
            let next = if leaf_is_lighter {
                &mut leaf
            } else {
                &mut merged
            };
            sum += weight[*next];
            parent[*next] = node;
            *next += 1;
        }
        weight.push(sum);
    }
    let mut depth = vec![0; 2 * N - 1];
    for node in (0..2 * N - 2).rev() {
        depth[node] = depth[parent[node]] + 1;
    }
    let mut by_symbol = [0; N];
    for (symbol, depth) in order.into_iter().zip(depth) {
        by_symbol[symbol] = depth;
    }
    by_symbol
}

fn canonical<const N: usize>(lengths: [u8; N]) -> [Code; N] {
    let mut of_length = [0u32; LONGEST as usize + 1];
    for length in lengths {
        of_length[usize::from(length)] += 1;
    }
    let mut next = [0u32; LONGEST as usize + 1];
    for length in 1..next.len() {
        next[length] = (next[length - 1] + of_length[length - 1]) << 1;
    }
    lengths.map(|length| {
        let code = &mut next[usize::from(length)];
        let bits = code.reverse_bits() >> (32 - length);
        *code += 1;
        Code {
            bits: bits.into(),
            length: length.into(),
        }
    })
}
