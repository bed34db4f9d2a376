/* The host's side of a service. The request comes from the device, so nothing in it is trusted. */
#include "lanes/service.h"

#include "region/heap.h"

#include <string.h>

/* A header is a byte for the cell and one for each form: its limbs, doubled, and its sign. */
static uint64_t pack_form(OlForm form)
{
    return form.limbs << 1 | form.is_signed;
}

static OlForm unpack_form(uint8_t byte)
{
    return (OlForm){byte >> 1, byte & 1};
}

uint64_t ol_service_header(const OlService *service)
{
    uint64_t header = service->cell | pack_form(service->result) << 8;
    for (unsigned i = 0; i < OL_MAX_CELL_OPERANDS; i++)
        header |= pack_form(service->operands[i]) << (16 + 8 * i);
    return header;
}

static bool form_suits(OlForm form, OlType type)
{
    if (form.limbs == 0)
        return form.is_signed && type == OL_TYPE_INT;
    return form.limbs <= (type == OL_TYPE_FLOAT ? 1 : OL_MAX_LIMBS);
}

static bool read_header(const uint8_t *request, size_t room, OlService *service)
{
    *service = (OlService){.cell = request[0], .result = unpack_form(request[1])};
    if (service->cell >= OL_CELL_COUNT)
        return false;
    const OlCellInfo *info = &ol_cells[service->cell];
    size_t limbs = OL_SERVICE_OPERANDS + ol_service_limbs(service->result);
    for (unsigned i = 0; info->operands[i]; i++) {
        service->operands[i] = unpack_form(request[2 + i]);
        limbs += ol_service_limbs(service->operands[i]);
        if (!form_suits(service->operands[i], info->operands[i]))
            return false;
    }
    return form_suits(service->result, info->result) && 8 * limbs <= room;
}

/* The integer is a view of limbs or of a block, so that reading it allocates nothing. */
static bool read_operand(const OlMemory *memory, const uint8_t *bytes, OlForm form,
                         mp_limb_t *limbs, OlScalar *operand)
{
    memcpy(&operand->real, bytes, sizeof operand->real);
    memcpy(limbs, bytes, ol_service_limbs(form) * sizeof *limbs);
    if (form.limbs == 0)
        return ol_heap_view_big(memory, limbs[0], operand->integer) != NULL;
    bool negative = form.is_signed && (int64_t)limbs[form.limbs - 1] < 0;
    if (negative)
        mpn_neg(limbs, limbs, form.limbs);
    mpz_roinit_n(operand->integer, limbs, negative ? -(mp_size_t)form.limbs : form.limbs);
    return true;
}

static OlReason write_result(OlMemory *memory, const OlService *service, const OlScalar *result,
                             uint8_t *bytes)
{
    uint64_t limbs[OL_MAX_LIMBS];
    if (ol_cells[service->cell].result == OL_TYPE_FLOAT) {
        memcpy(limbs, &result->real, sizeof result->real);
    } else if (service->result.limbs == 0) {
        limbs[0] = ol_heap_new_big(memory, result->integer);
        if (!limbs[0])
            return OL_REASON_MEMORY;
    } else if (ol_form_holds(service->result, result->integer)) {
        ol_form_store(service->result, result->integer, limbs);
    } else {
        return OL_REASON_OVERFLOW;
    }
    memcpy(bytes, limbs, ol_service_limbs(service->result) * sizeof *limbs);
    return OL_REASON_NONE;
}

static OlReason answer(OlMemory *memory, const OlService *service, uint8_t *bytes)
{
    mp_limb_t limbs[OL_MAX_CELL_OPERANDS][OL_MAX_LIMBS];
    OlScalar operands[OL_MAX_CELL_OPERANDS], result;
    bool big_result = service->result.limbs == 0, any_big = big_result;
    for (unsigned i = 0; ol_cells[service->cell].operands[i]; i++) {
        if (!read_operand(memory, bytes, service->operands[i], limbs[i], &operands[i]))
            return OL_REASON_COMPILER;
        any_big |= service->operands[i].limbs == 0;
        bytes += ol_service_limbs(service->operands[i]) * sizeof(uint64_t);
    }
    const OlScalar *pointers[] = {&operands[0], &operands[1], &operands[2]};
    mpz_init(result.integer);
    OlReason reason = any_big ? ol_cell_apply_big(service->cell, pointers, big_result, &result)
                              : ol_cell_apply(service->cell, pointers, &result);
    if (reason == OL_REASON_NONE)
        reason = write_result(memory, service, &result, bytes);
    mpz_clear(result.integer);
    return reason;
}

void ol_service_answer(OlMemory *memory, uint8_t *request, size_t room)
{
    if (room < OL_SERVICE_OPERANDS * sizeof(uint64_t))
        return;
    OlService service;
    uint64_t status = OL_REASON_COMPILER;
    if (read_header(request, room, &service))
        status = answer(memory, &service, request + OL_SERVICE_OPERANDS * sizeof status);
    memcpy(request + OL_SERVICE_STATUS * sizeof status, &status, sizeof status);
}
