/* Lays a simulator object out for device memory, as the dynamic linker would for a process. */
#ifndef NPUINJECT_SIM_DEVICE_LOADER_H
#define NPUINJECT_SIM_DEVICE_LOADER_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __x86_64__
#define HOST_MACHINE EM_X86_64
#else
#define HOST_MACHINE EM_AARCH64
#endif

/*
 * The image as it must be at that address; its size does not depend on the address. The caller
 * frees it. Null, with a message, for an object that cannot run.
 */
uint8_t *load_image(const void *bytes, size_t size, uint64_t address, size_t *image_size);

bool find_symbol(const void *bytes, size_t size, int type, const char *name, Elf64_Sym *symbol);

#endif
