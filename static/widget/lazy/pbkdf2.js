// PBKDF2-HMAC-SHA256 (RFC 8018, FIPS 180-4) for pages on plain HTTP, which have no WebCrypto.
// A cached widget of an older version may load this file, so `pbkdf2` keeps its signature.

/** How long to compute before letting the page run. */
const SLICE_MS = 8;

/** @type {number[]} */
const primes = [];
for (let n = 2; primes.length < 64; n++) if (primes.every((prime) => n % prime)) primes.push(n);

// SHA-256's constants are the first 32 bits of the fractions of the primes' roots.
const INITIAL = Int32Array.from(primes.slice(0, 8), (prime) => Math.sqrt(prime) * 2 ** 32);
const ROUNDS = Int32Array.from(primes, (prime) => Math.cbrt(prime) * 2 ** 32);

/** The block to compress in its first 16 words, then the rest of the message schedule. */
const words = new Int32Array(64);

/** @type {(word: number, bits: number) => number} */
const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

/**
 * @param {Int32Array} from The state before the block in `words`.
 * @param {Int32Array} to Gets the state after it.
 */
function compress(from, to) {
  let a = from[0], b = from[1], c = from[2], d = from[3], e = from[4], f = from[5], g = from[6], h = from[7];
  for (let i = 16; i < 64; i++) {
    const x = words[i - 15], y = words[i - 2];
    words[i] = words[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3)) + words[i - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10));
  }
  for (let i = 0; i < 64; i++) {
    const sum = (h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (g ^ (e & (f ^ g))) + ROUNDS[i] + words[i]) | 0;
    h = g;
    g = f;
    f = e;
    e = (d + sum) | 0;
    d = c;
    c = b;
    b = a;
    a = (sum + (rotate(b, 2) ^ rotate(b, 13) ^ rotate(b, 22)) + ((b & c) | (d & (b | c)))) | 0;
  }
  to[0] = from[0] + a;
  to[1] = from[1] + b;
  to[2] = from[2] + c;
  to[3] = from[3] + d;
  to[4] = from[4] + e;
  to[5] = from[5] + f;
  to[6] = from[6] + g;
  to[7] = from[7] + h;
}

/**
 * Big-endian words, padded with zeros.
 * @param {Iterable<number>} bytes
 * @param {number} length
 */
function toWords(bytes, length) {
  const packed = new Int32Array(length);
  [...bytes].forEach((byte, i) => (packed[i >> 2] |= byte << (24 - 8 * (i & 3))));
  return packed;
}

/**
 * SHA-256 of a message whose first `done` bytes have led to `state`.
 * @param {Uint8Array | number[]} rest
 */
function digest(rest, state = INITIAL, done = 0) {
  const padded = toWords([...rest, 0x80], (((rest.length + 8) >> 6) + 1) * 16);
  padded[padded.length - 1] = (done + rest.length) * 8;
  const result = state.slice();
  for (let i = 0; i < padded.length; i += 16) {
    words.set(padded.subarray(i, i + 16));
    compress(result, result);
  }
  return result;
}

/** SHA-256's padding for a 96-byte message: a 64-byte key block, then a 32-byte digest. */
const PADDING = Int32Array.of(1 << 31, 0, 0, 0, 0, 0, 0, 96 * 8);

/**
 * Half of an HMAC: replaces `value` by the hash of a key block followed by `value`.
 * @param {Int32Array} keyed The state after the key block.
 * @param {Int32Array} value
 */
function rehash(keyed, value) {
  words.set(value);
  words.set(PADDING, 8);
  compress(keyed, value);
}

let sliceEnd = 0;
/** @type {Promise<void> | undefined} */
let pause;

/** Lets the page draw and take input. A timer would be slowed to once a second in a hidden tab. */
const yieldToPage = () =>
  (pause ??= new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      sliceEnd = performance.now() + SLICE_MS;
      resolve((pause = undefined));
    };
    port2.postMessage(0);
  }));

/**
 * The first 32 bytes of the derived key, as big-endian words.
 * @param {Uint8Array} password
 * @param {Uint8Array} salt
 * @param {number} iterations
 */
export async function pbkdf2(password, salt, iterations) {
  const key = toWords(password.length > 64 ? [] : password, 16);
  if (password.length > 64) key.set(digest(password));
  const [inner, outer] = [0x36363636, 0x5c5c5c5c].map((pad) => {
    const state = INITIAL.slice();
    words.set(key.map((word) => word ^ pad));
    compress(state, state);
    return state;
  });
  const value = digest([...salt, 0, 0, 0, 1], inner, 64);
  const result = new Int32Array(8);
  for (let round = 0; round < iterations; round++) {
    if (round % 256 === 0 && performance.now() > sliceEnd) await yieldToPage();
    if (round) rehash(inner, value);
    rehash(outer, value);
    for (let i = 0; i < 8; i++) result[i] ^= value[i];
  }
  return result;
}
