/* Which of the host's instructions the native device may use. */
#ifndef OL_NATIVE_LEVEL_H
#define OL_NATIVE_LEVEL_H

typedef enum {
    OL_HOST_PORTABLE,
    OL_HOST_ADX,     /* and BMI2 */
    OL_HOST_VECTORS, /* AVX-512 with IFMA and VBMI2, which only kernels use */
} OlHostLevel;

/* The highest that the CPU has and OFFLANE_PORTABLE allows. */
OlHostLevel ol_host_level(void);

#endif
