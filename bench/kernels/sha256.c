/* Integer rounds: the SHA-256 compression of one block per work-item. */
#include "workloads.h"

#include <math.h>
#include <string.h>

static const char sha256_source[] = SOURCE(
    __constant uint start[8] = {
        0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
    };
    __constant uint round_key[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
        0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
        0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
        0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
        0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
        0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
        0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
        0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
        0xc67178f2,
    };

    uint ror(uint x, uint n)
    {
        return rotate(x, 32u - n);
    }

    __kernel void sha256(__global uint *digests, __global const uint *blocks, int n)
    {
        int i = get_global_id(0);
        if (i >= n)
            return;
        uint w[64];
        for (int t = 0; t < 16; t++)
            w[t] = blocks[16 * i + t];
        for (int t = 16; t < 64; t++) {
            uint p = w[t - 15], q = w[t - 2];
            w[t] = w[t - 16] + (ror(p, 7) ^ ror(p, 18) ^ (p >> 3)) +
                   w[t - 7] + (ror(q, 17) ^ ror(q, 19) ^ (q >> 10));
        }
        uint a = start[0], b = start[1], c = start[2], d = start[3];
        uint e = start[4], f = start[5], g = start[6], h = start[7];
        for (int t = 0; t < 64; t++) {
            uint u = h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + bitselect(g, f, e) +
                     round_key[t] + w[t];
            uint v = (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + bitselect(a, b, a ^ c);
            h = g; g = f; f = e; e = d + u;
            d = c; c = b; b = a; a = u + v;
        }
        __global uint *out = digests + 8 * i;
        out[0] = start[0] + a; out[1] = start[1] + b;
        out[2] = start[2] + c; out[3] = start[3] + d;
        out[4] = start[4] + e; out[5] = start[5] + f;
        out[6] = start[6] + g; out[7] = start[7] + h;
    }
);

static uint32_t ror(uint32_t x, int n)
{
    return x >> n | x << (32 - n);
}

/* The constants, from their definition: the fractions of square and cube roots of primes. */
static void sha256_constants(uint32_t start[8], uint32_t keys[64])
{
    for (int p = 2, found = 0; found < 64; p++) {
        int divisor = 2;
        while (p % divisor)
            divisor++;
        if (divisor < p)
            continue;
        if (found < 8)
            start[found] = (uint32_t)ldexp(fmod(sqrt(p), 1), 32);
        keys[found++] = (uint32_t)ldexp(fmod(cbrt(p), 1), 32);
    }
}

static void sha256_rounds(uint32_t s[8], const uint32_t *block, const uint32_t keys[64])
{
    uint32_t w[16];
    memcpy(w, block, sizeof w);
    for (int t = 0; t < 64; t++) {
        uint32_t a = s[0], e = s[4], p = w[(t + 1) % 16], q = w[(t + 14) % 16];
        uint32_t choice = (e & s[5]) | (~e & s[6]), majority = (a & s[1]) | ((a | s[1]) & s[2]);
        uint32_t sum = s[7] + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + choice + keys[t] + w[t % 16];
        memmove(s + 1, s, 7 * sizeof *s);
        s[4] += sum;
        s[0] = sum + (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + majority;
        w[t % 16] += (ror(p, 7) ^ ror(p, 18) ^ p >> 3) + (ror(q, 17) ^ ror(q, 19) ^ q >> 10) +
                     w[(t + 9) % 16];
    }
}

void sha256(void)
{
    const int n = 40000 * grow * grow;
    const uint32_t *blocks = random_bytes(64 * n);
    uint32_t start[8], keys[64], state[8];
    sha256_constants(start, keys);
    cl_mem digests = output(32 * n);

    build(sha256_source, "");
    STEP("sha256", RANGE(n), RANGE(64), MEM(digests), MEM(input(blocks, 64 * n)), INT(n));
    while (launch()) {
        const uint32_t *got = result(digests);
        FOR_SAMPLES (i, n, 5000) {
            memcpy(state, start, sizeof state);
            sha256_rounds(state, blocks + 16 * i, keys);
            for (int k = 0; k < 8; k++)
                expect_equal(8 * i + k, got[8 * i + k], start[k] + state[k]);
        }
    }
}
