/* Images as ppc64le relocatable objects. Code reaches its constants through r2 and calls by
 * offset, so there are no relocations. A note marks the object as an image and gives its version.
 */
#include "backend_svp64/export.h"

#include <elf.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structures are written as they are");

enum { FORMAT_VERSION = 1, ELF_ABI_VERSION = 2, ALIGNMENT = 8 };

typedef enum {
    NO_SECTION,
    TEXT,
    RODATA,
    NOTE,
    STACK_NOTE,
    SYMBOLS,
    NAMES,
    SECTION_NAMES,
    SECTION_COUNT
} Section;

static const struct {
    const char *name;
    Elf64_Word type;
    Elf64_Xword flags, alignment;
} sections[SECTION_COUNT] = {
    {"", SHT_NULL, 0, 0},
    {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 4},
    {".rodata", SHT_PROGBITS, SHF_ALLOC, 8},
    {".note.offlane", SHT_NOTE, 0, 4},
    {".note.GNU-stack", SHT_PROGBITS, 0, 1},
    {".symtab", SHT_SYMTAB, 0, 8},
    {".strtab", SHT_STRTAB, 0, 1},
    {".shstrtab", SHT_STRTAB, 0, 1},
};

typedef struct {
    Elf64_Nhdr header;
    char owner[8];
    uint32_t version;
} Note;

static const Note note = {
    {sizeof note.owner, sizeof note.version, NT_VERSION}, "Offlane", FORMAT_VERSION};

/* The constants' symbol is the entry's name with this after it. */
static const char constants_suffix[] = "_constants";

static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Local symbols come first in ELF, so the entry, which is global, moves to the end. */
static const OlSymbol *symbol_in_order(const OlImage *image, uint32_t index)
{
    return &image->symbols.items[(index + 1) % image->symbols.count];
}

/* Gives the offset of the section headers. */
static size_t lay_out(const OlImage *image, Elf64_Shdr headers[SECTION_COUNT])
{
    uint32_t functions = image->symbols.count;
    size_t sizes[SECTION_COUNT] = {[TEXT] = 4 * (size_t)image->code.count,
                                   [RODATA] = 8 * (size_t)image->constants.count,
                                   [NOTE] = sizeof note,
                                   [SYMBOLS] = (1 + functions + !!functions) * sizeof(Elf64_Sym),
                                   [NAMES] = 1};
    OL_EACH(symbol, image->symbols)
        sizes[NAMES] += strlen(symbol->name) + 1;
    if (functions)
        sizes[NAMES] += strlen(image->symbols.items[0].name) + sizeof constants_suffix;
    size_t offset = sizeof(Elf64_Ehdr);
    for (Section k = 0; k < SECTION_COUNT; k++) {
        headers[k] = (Elf64_Shdr){.sh_name = sizes[SECTION_NAMES],
                                  .sh_type = sections[k].type,
                                  .sh_flags = sections[k].flags,
                                  .sh_offset = k ? offset : 0,
                                  .sh_addralign = sections[k].alignment};
        sizes[SECTION_NAMES] += strlen(sections[k].name) + 1;
        headers[k].sh_size = sizes[k];
        offset += aligned(sizes[k]);
    }
    headers[SYMBOLS].sh_link = NAMES;
    headers[SYMBOLS].sh_info = OL_MAX(functions, 1);
    headers[SYMBOLS].sh_entsize = sizeof(Elf64_Sym);
    return offset;
}

static void write_bytes(FILE *out, const void *bytes, size_t size)
{
    if (size)
        fwrite(bytes, 1, size, out);
}

static void write_symbols(FILE *out, const OlImage *image)
{
    Elf64_Sym entry = {0};
    write_bytes(out, &entry, sizeof entry);
    size_t name = 1;
    for (uint32_t k = 0; k < image->symbols.count; k++) {
        const OlSymbol *symbol = symbol_in_order(image, k);
        entry = (Elf64_Sym){.st_name = name,
                            .st_info = ELF64_ST_INFO(
                                symbol == image->symbols.items ? STB_GLOBAL : STB_LOCAL, STT_FUNC),
                            .st_shndx = TEXT,
                            .st_value = 4 * (size_t)symbol->start,
                            .st_size = 4 * (size_t)(symbol->end - symbol->start)};
        write_bytes(out, &entry, sizeof entry);
        name += strlen(symbol->name) + 1;
    }
    entry = (Elf64_Sym){.st_name = name,
                        .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                        .st_shndx = RODATA,
                        .st_size = 8 * (size_t)image->constants.count};
    if (image->symbols.count)
        write_bytes(out, &entry, sizeof entry);
}

static void write_section(FILE *out, const OlImage *image, Section section, size_t size)
{
    static const char padding[ALIGNMENT];
    if (section == TEXT) {
        write_bytes(out, image->code.items, size);
    } else if (section == RODATA) {
        write_bytes(out, image->constants.items, size);
    } else if (section == NOTE) {
        write_bytes(out, &note, size);
    } else if (section == SYMBOLS) {
        write_symbols(out, image);
    } else if (section == NAMES) {
        fputc(0, out);
        for (uint32_t k = 0; k < image->symbols.count; k++)
            fprintf(out, "%s%c", symbol_in_order(image, k)->name, 0);
        if (image->symbols.count)
            fprintf(out, "%s%s%c", image->symbols.items[0].name, constants_suffix, 0);
    } else if (section == SECTION_NAMES) {
        for (Section k = 0; k < SECTION_COUNT; k++)
            fprintf(out, "%s%c", sections[k].name, 0);
    }
    write_bytes(out, padding, aligned(size) - size);
}

void ol_image_write_elf(FILE *out, const OlImage *image)
{
    Elf64_Shdr headers[SECTION_COUNT];
    Elf64_Ehdr file = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = EM_PPC64,
        .e_version = EV_CURRENT,
        .e_shoff = lay_out(image, headers),
        .e_flags = ELF_ABI_VERSION,
        .e_ehsize = sizeof file,
        .e_shentsize = sizeof *headers,
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = SECTION_NAMES};
    write_bytes(out, &file, sizeof file);
    for (Section k = 0; k < SECTION_COUNT; k++)
        write_section(out, image, k, headers[k].sh_size);
    write_bytes(out, headers, sizeof headers);
}

bool ol_is_elf(const void *bytes, size_t size)
{
    return size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

typedef struct {
    OlArena *arena;
    const char *bytes;
    size_t size;
    Elf64_Shdr headers[SECTION_COUNT]; /* zeroed for a section that is absent */
    size_t text_index;
} Reader;

static void require(const Reader *reader, bool condition, const char *fault)
{
    if (!condition)
        ol_arena_fail(reader->arena, OL_ERROR_INPUT, "not a valid image: %s", fault);
}

static const char *bytes_at(const Reader *reader, uint64_t offset, uint64_t size)
{
    require(reader, offset <= reader->size && size <= reader->size - offset,
            "the file is cut short");
    return reader->bytes + offset;
}

/* The table is copied, so that names outlive the file's bytes. */
static const char *read_names(const Reader *reader, const Elf64_Shdr *table)
{
    const char *names = bytes_at(reader, table->sh_offset, table->sh_size);
    require(reader, table->sh_size && names[table->sh_size - 1] == '\0',
            "a table of names is damaged");
    return OL_COPY(reader->arena, names, table->sh_size);
}

static void read_headers(Reader *reader)
{
    Elf64_Ehdr file;
    require(reader, ol_is_elf(reader->bytes, reader->size), "it is not an ELF file");
    memcpy(&file, bytes_at(reader, 0, sizeof file), sizeof file);
    require(reader,
            file.e_ident[EI_CLASS] == ELFCLASS64 && file.e_ident[EI_DATA] == ELFDATA2LSB &&
                file.e_machine == EM_PPC64 && file.e_type == ET_REL,
            "it is not a relocatable object for ppc64le");
    require(reader, file.e_shentsize == sizeof(Elf64_Shdr) && file.e_shstrndx < file.e_shnum,
            "the section headers are damaged");
    const Elf64_Shdr *all =
        ol_arena_copy(reader->arena, bytes_at(reader, file.e_shoff, file.e_shnum * sizeof *all),
                      file.e_shnum, sizeof *all);
    const char *names = read_names(reader, &all[file.e_shstrndx]);
    for (size_t index = 0; index < file.e_shnum; index++) {
        const Elf64_Shdr *header = &all[index];
        require(reader, header->sh_name < all[file.e_shstrndx].sh_size, "a section has no name");
        require(reader, header->sh_type != SHT_RELA && header->sh_type != SHT_REL,
                "it has relocations");
        for (Section k = TEXT; k < SECTION_COUNT; k++) {
            if (strcmp(names + header->sh_name, sections[k].name) != 0)
                continue;
            require(reader, header->sh_type == sections[k].type && !reader->headers[k].sh_type,
                    "a section is repeated or has the wrong type");
            reader->headers[k] = *header;
            if (k == TEXT)
                reader->text_index = index;
        }
    }
}

static void check_version(const Reader *reader)
{
    Note found = {0};
    const Elf64_Shdr *header = &reader->headers[NOTE];
    if (header->sh_size >= sizeof found)
        memcpy(&found, bytes_at(reader, header->sh_offset, sizeof found), sizeof found);
    require(reader, memcmp(&found, &note, offsetof(Note, version)) == 0,
            "it has no .note.offlane section, so Offlane did not write it");
    if (found.version != FORMAT_VERSION)
        ol_arena_fail(reader->arena, OL_ERROR_INPUT,
                      "the image has format version %u, but only version %d can be read",
                      found.version, FORMAT_VERSION);
}

static void *read_items(const Reader *reader, Section section, size_t size, size_t limit,
                        uint32_t *count)
{
    const Elf64_Shdr *header = &reader->headers[section];
    const char *bytes = bytes_at(reader, header->sh_offset, header->sh_size);
    require(reader, header->sh_type, "a section is missing");
    require(reader, header->sh_size % size == 0, "a section ends in the middle of an item");
    require(reader, header->sh_size / size <= limit, "a section is too large");
    *count = header->sh_size / size;
    return ol_arena_copy(reader->arena, bytes, *count, size);
}

static void read_symbols(const Reader *reader, OlImage *image)
{
    uint32_t count, entries = 0;
    const Elf64_Sym *table = read_items(reader, SYMBOLS, sizeof *table, UINT32_MAX, &count);
    const char *names = read_names(reader, &reader->headers[NAMES]);
    uint64_t *claimed = ol_bits_new(reader->arena, image->code.count);
    uint64_t code_size = reader->headers[TEXT].sh_size;
    OL_PUSH(reader->arena, image->symbols, (OlSymbol){0});
    for (const Elf64_Sym *found = table; found < table + count; found++) {
        if (ELF64_ST_TYPE(found->st_info) != STT_FUNC)
            continue;
        require(reader, found->st_name < reader->headers[NAMES].sh_size, "a function has no name");
        require(reader,
                found->st_shndx == reader->text_index &&
                    (found->st_value | found->st_size) % 4 == 0 && found->st_size &&
                    found->st_value < code_size && found->st_size <= code_size - found->st_value,
                "a function lies outside the code");
        OlSymbol symbol = {names + found->st_name, found->st_value / 4,
                           (found->st_value + found->st_size) / 4};
        for (uint32_t word = symbol.start; word < symbol.end; word++) {
            require(reader, !ol_bits_has(claimed, word), "two functions overlap");
            ol_bits_add(claimed, word);
        }
        if (ELF64_ST_BIND(found->st_info) == STB_GLOBAL) {
            image->symbols.items[0] = symbol;
            entries++;
        } else {
            OL_PUSH(reader->arena, image->symbols, symbol);
        }
    }
    require(reader, entries == (image->code.count > 0),
            "it needs exactly one global function, the entry");
    if (entries == 0)
        image->symbols.count = 0;
}

OlImage *ol_image_read_elf(OlArena *arena, const void *bytes, size_t size)
{
    Reader reader = {.arena = arena, .bytes = bytes, .size = size};
    read_headers(&reader);
    check_version(&reader);
    OlImage *image = ol_image_new(arena);
    image->code.items = read_items(&reader, TEXT, 4, OL_IMAGE_MAX_WORDS, &image->code.count);
    image->code.capacity = image->code.count;
    image->constants.items =
        read_items(&reader, RODATA, 8, OL_IMAGE_MAX_CONSTANTS, &image->constants.count);
    image->constants.capacity = image->constants.count;
    read_symbols(&reader, image);
    return image;
}
