/* The host's side of a service. The request comes from the device, so nothing in it is trusted. */
#include "lanes/service.h"

#include "support/vec.h"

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
    return form.limbs >= 1 && form.limbs <= (type == OL_TYPE_FLOAT ? 1 : OL_MAX_LIMBS);
}

static bool read_header(const uint8_t *request, size_t room, OlService *service)
{
    *service = (OlService){.cell = request[0], .result = unpack_form(request[1])};
    if (service->cell >= OL_CELL_COUNT)
        return false;
    const OlCellInfo *info = &ol_cells[service->cell];
    size_t limbs = OL_SERVICE_OPERANDS + service->result.limbs;
    for (unsigned i = 0; info->operands[i]; i++) {
        service->operands[i] = unpack_form(request[2 + i]);
        limbs += service->operands[i].limbs;
        if (!form_suits(service->operands[i], info->operands[i]))
            return false;
    }
    return form_suits(service->result, info->result) && 8 * limbs <= room;
}

/* The integer is a view of limbs, so that reading it allocates nothing. */
static void read_operand(const uint8_t *bytes, OlForm form, mp_limb_t *limbs, OlScalar *operand)
{
    memcpy(&operand->real, bytes, sizeof operand->real);
    memcpy(limbs, bytes, form.limbs * sizeof *limbs);
    bool negative = form.is_signed && (int64_t)limbs[form.limbs - 1] < 0;
    if (negative)
        mpn_neg(limbs, limbs, form.limbs);
    mpz_roinit_n(operand->integer, limbs, negative ? -(mp_size_t)form.limbs : form.limbs);
}

static OlReason write_result(const OlService *service, const OlScalar *result, uint8_t *bytes)
{
    uint64_t limbs[OL_MAX_LIMBS];
    if (ol_cells[service->cell].result == OL_TYPE_FLOAT)
        memcpy(limbs, &result->real, sizeof result->real);
    else if (ol_form_holds(service->result, result->integer))
        ol_form_store(service->result, result->integer, limbs);
    else
        return OL_REASON_OVERFLOW;
    memcpy(bytes, limbs, service->result.limbs * sizeof *limbs);
    return OL_REASON_NONE;
}

static OlReason answer(const OlService *service, uint8_t *bytes)
{
    mp_limb_t limbs[OL_MAX_CELL_OPERANDS][OL_MAX_LIMBS];
    OlScalar operands[OL_MAX_CELL_OPERANDS], result;
    for (unsigned i = 0; ol_cells[service->cell].operands[i]; i++) {
        read_operand(bytes, service->operands[i], limbs[i], &operands[i]);
        bytes += service->operands[i].limbs * sizeof(uint64_t);
    }
    const OlScalar *pointers[] = {&operands[0], &operands[1], &operands[2]};
    mpz_init(result.integer);
    OlReason reason = ol_cell_apply(service->cell, pointers, &result);
    if (reason == OL_REASON_NONE)
        reason = write_result(service, &result, bytes);
    mpz_clear(result.integer);
    return reason;
}

void ol_service_answer(uint8_t *request, size_t room)
{
    if (room < OL_SERVICE_OPERANDS * sizeof(uint64_t))
        return;
    OlService service;
    uint64_t status = OL_REASON_COMPILER;
    if (read_header(request, room, &service))
        status = answer(&service, request + OL_SERVICE_OPERANDS * sizeof status);
    memcpy(request + OL_SERVICE_STATUS * sizeof status, &status, sizeof status);
}
