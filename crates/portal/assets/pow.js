// The search for a proof of work: a nonce that gives a SHA-256 with enough leading zero bits.
//
// `crypto.subtle` is missing on plain HTTP, and would hash the whole text for every try. Here a try
// is one block, however long the text.

/** How many nonces one call of `search` tries. */
export const BATCH = 0x10000;

const PRIMES = Array.from({ length: 310 }, (_, n) => n + 2)
  .filter((n, _, all) => all.every((divisor) => divisor >= n || n % divisor));

/** @param {number} root */
const fraction = (root) => (root % 1) * 2 ** 32;
const START = Int32Array.from(PRIMES.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));
const ROUNDS = Int32Array.from(PRIMES, (prime) => fraction(Math.cbrt(prime)));
const DIGITS = new TextEncoder().encode("0123456789abcdef");

/**
 * Mixes the block in the first 16 of 64 `words` into `state`, and writes the result to `out`.
 * @param {Int32Array} state
 * @param {Int32Array} words
 * @param {Int32Array} out
 */
function compress(state, words, out) {
  for (let i = 16; i < 64; i++) {
    const x = words[i - 15], y = words[i - 2];
    const low = (x >>> 7 | x << 25) ^ (x >>> 18 | x << 14) ^ x >>> 3;
    const high = (y >>> 17 | y << 15) ^ (y >>> 19 | y << 13) ^ y >>> 10;
    words[i] = words[i - 16] + low + words[i - 7] + high | 0;
  }
  let a = state[0], b = state[1], c = state[2], d = state[3];
  let e = state[4], f = state[5], g = state[6], h = state[7];
  for (let i = 0; i < 64; i++) {
    const ofE = (e >>> 6 | e << 26) ^ (e >>> 11 | e << 21) ^ (e >>> 25 | e << 7);
    const ofA = (a >>> 2 | a << 30) ^ (a >>> 13 | a << 19) ^ (a >>> 22 | a << 10);
    const first = h + ofE + (g ^ e & (f ^ g)) + ROUNDS[i] + words[i] | 0;
    const second = ofA + (a & b | c & (a | b)) | 0;
    h = g; g = f; f = e; e = d + first | 0;
    d = c; c = b; b = a; a = first + second | 0;
  }
  out[0] = state[0] + a; out[1] = state[1] + b; out[2] = state[2] + c; out[3] = state[3] + d;
  out[4] = state[4] + e; out[5] = state[5] + f; out[6] = state[6] + g; out[7] = state[7] + h;
}

/**
 * Tries the nonces that share one random stem, and differ in their last four digits.
 * @param {string} text What is hashed before the nonce.
 * @param {number} bits From 1 to 32.
 * @returns {string | null} A nonce, if one of them will do.
 */
export function search(text, bits) {
  const head = new TextEncoder().encode(text);
  // A nonce of 17 to 32 digits can always end on a word of the last block, with room for the padding.
  let end = head.length + 17;
  while (end % 4 || end % 64 < 4 || end % 64 > 52) end++;

  const message = new Uint8Array(Math.ceil(end / 64) * 64);
  const view = new DataView(message.buffer);
  message.set(head);
  message.set(crypto.getRandomValues(new Uint8Array(end - head.length)).map((n) => DIGITS[n & 15]), head.length);
  message[end] = 0x80;
  view.setUint32(message.length - 4, end * 8);

  const state = START.slice(), words = new Int32Array(64), hash = new Int32Array(8);
  for (let block = 0; block < message.length; block += 64) {
    if (block) compress(state, words, state);
    for (let i = 0; i < 16; i++) words[i] = view.getInt32(block + i * 4);
  }
  const last = end % 64 / 4 - 1;
  for (let n = 0; n < BATCH; n++) {
    words[last] = DIGITS[n >> 12] << 24 | DIGITS[n >> 8 & 15] << 16 | DIGITS[n >> 4 & 15] << 8 | DIGITS[n & 15];
    compress(state, words, hash);
    if (Math.clz32(hash[0]) >= bits) {
      view.setInt32(end - 4, words[last]);
      return new TextDecoder().decode(message.subarray(head.length, end));
    }
  }
  return null;
}
