/* Maps an ELF object that holds only code and constants, and refers to nothing outside itself.
 * LLVM's own JIT linkers do far more, and take longer to start than a small region to compile. */
#include "native/llvm/object.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
    OlArena *arena;
    const char *object;
    const Elf64_Shdr *sections;
    size_t *places; /* of each section in the mapping */
    uint8_t *mapping;
} Loader;

static const void *contents(const Loader *loader, const Elf64_Shdr *section)
{
    return loader->object + section->sh_offset;
}

static uint8_t *address_of(const Loader *loader, const Elf64_Sym *symbol)
{
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
        ol_arena_fail(loader->arena, OL_ERROR_INTERNAL, "LLVM's code needs an outside symbol");
    return loader->mapping + loader->places[symbol->st_shndx] + symbol->st_value;
}

static void relocate(const Loader *loader, const Elf64_Shdr *section)
{
    const Elf64_Sym *symbols = contents(loader, &loader->sections[section->sh_link]);
    const Elf64_Rela *rows = contents(loader, section);
    for (const Elf64_Rela *row = rows; row < rows + section->sh_size / sizeof *rows; row++) {
        unsigned type = ELF64_R_TYPE(row->r_info);
        if (type != R_X86_64_PC32 && type != R_X86_64_PLT32)
            ol_arena_fail(loader->arena, OL_ERROR_INTERNAL, "LLVM used relocation type %u", type);
        uint8_t *place = loader->mapping + loader->places[section->sh_info] + row->r_offset;
        int32_t distance =
            address_of(loader, &symbols[ELF64_R_SYM(row->r_info)]) - place + row->r_addend;
        memcpy(place, &distance, sizeof distance);
    }
}

void ol_object_map(OlArena *arena, const char *object, OlTranslation *translation)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object + header->e_shoff);
    Loader loader = {arena, object, sections, OL_NEW(arena, size_t, header->e_shnum), NULL};
    size_t size = 0;
    for (size_t index = 0; index < header->e_shnum; index++) {
        if (sections[index].sh_flags & SHF_ALLOC) {
            size_t mask = OL_MAX(sections[index].sh_addralign, 1) - 1;
            loader.places[index] = (size + mask) & ~mask;
            size = loader.places[index] + sections[index].sh_size;
        }
    }
    if (size == 0)
        ol_arena_fail(arena, OL_ERROR_INTERNAL, "LLVM gave no code");
    loader.mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (loader.mapping == MAP_FAILED)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "cannot map native code: %s", strerror(errno));
    translation->mapping = loader.mapping;
    translation->size = size;
    for (size_t index = 0; index < header->e_shnum; index++)
        if (sections[index].sh_flags & SHF_ALLOC)
            memcpy(loader.mapping + loader.places[index], contents(&loader, &sections[index]),
                   sections[index].sh_size);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_type == SHT_RELA) {
            relocate(&loader, section);
        } else if (section->sh_type == SHT_SYMTAB) {
            const Elf64_Sym *symbols = contents(&loader, section);
            /* sh_info is the index of the first global symbol. */
            translation->entry = address_of(&loader, &symbols[section->sh_info]);
        }
    }
    if (mprotect(loader.mapping, size, PROT_READ | PROT_EXEC))
        ol_arena_fail(arena, OL_ERROR_SYSTEM, "cannot make native code executable: %s",
                      strerror(errno));
}
