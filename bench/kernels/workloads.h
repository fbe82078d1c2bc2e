/* The workloads, each in a file of its own. harness.h shows the pattern. */
#pragma once

#include "harness.h"

/* The compiler was tuned on these. */
void triad(void);
void sgemm_naive(void);
void sgemm_tiled(void);
void reduce_scan(void);
void convolve(void);
void black_scholes(void);
void mandelbrot(void);
void nbody(void);
void spmv(void);
void histogram(void);
void sha256(void);
void color_grade(void);
void transpose(void);
void fft_double(void);
void median(void);
void image_rotate(void);
void heat(void);
void bilateral(void);
void crc32(void);
void particles(void);
void compact(void);
void dct(void);
void lattice(void);
void shortest_paths(void);
void motion(void);
void collatz(void);
void noise(void);
void softmax(void);

/* These were written afterwards, to see whether the gain is general. Some have since led to
 * changes. */
void base64(void);
void demosaic(void);
void gas_flux(void);
void forest(void);
void layer_norm(void);
void ray_march(void);
void chacha(void);
void tridiagonal(void);
void jump_flood(void);
void decimate(void);
void hamming(void);
void hash_join(void);
