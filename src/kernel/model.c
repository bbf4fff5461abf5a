#include "model.h"

#include "foresight.h"

void model_load(Loader *loader, Model *model, Settings settings) {
    Morphology *morphology = &model->morphology;
    morphology_load(loader, morphology, settings.searches, settings.transducers, settings.sources);
    vocabulary_load(loader, &model->vocabulary, settings.fallback, morphology->casings.count);

    Texts clitics = load_texts(loader, "clitic_texts");
    Rows ids = model->clitic_ids = load_rows(loader, "clitic_ids", model->vocabulary.texts.count);
    require(loader, ids.count == clitics.count, "clitics");
    for (uint32_t row = 0; row < ids.count; row++) {
        require(loader, row_length(ids, row) && row_length(ids, row) < 2 * MAX_MORPHEMES,
                "clitics");
    }
    scanner_load(loader, &model->scanner, settings.digits, clitics, &model->vocabulary);
    model->recases = value_at(find_array(loader, "recases", 1, 2), 0);
    model->scan = choose_scan(settings.simd);

    model->morpheme_tokens = ALLOCATE(loader, MorphemeToken, morphology->lookup.morphemes.count);
    for (uint32_t at = 0; at < morphology->lookup.morphemes.count; at++) {
        Text name = text_at(morphology->lookup.morphemes, at);
        uint32_t id = token_id(&model->vocabulary, role_of(name), bare(name));
        model->morpheme_tokens[at] =
            (MorphemeToken){id != NONE ? id : morphology->lookup.morphemes.starts[at],
                            (uint16_t)bare(name).size, role_of(name), id != NONE};
    }
}

/* Whether the decoder could take these morphemes as one word. */
static bool is_splittable(const Model *model, const Morphemes *morphemes) {
    if (morphemes->count < 2 || morphemes->variant >= MAX_VARIANTS) return false;
    const MorphemeToken *tokens = model->morpheme_tokens;
    size_t size = 0;
    for (uint32_t at = 0; at < morphemes->count; at++) size += tokens[morphemes->numbers[at]].size;
    return size <= MAX_WORD_BYTES && tokens[morphemes->numbers[0]].role != SUFFIX &&
           tokens[morphemes->numbers[morphemes->count - 1]].role != PREFIX;
}

/* NULL if an affix has no id, or a stem needs bytes. */
static uint32_t *encode_reading(const Model *model, const Reading *reading, uint32_t *out) {
    const Vocabulary *vocabulary = &model->vocabulary;
    if (reading->marker != NONE) *out++ = vocabulary->case_ids.values[reading->marker];
    Kind previous = PREFIX;
    for (uint32_t at = 0; at < reading->morphemes.count; at++) {
        uint32_t number = reading->morphemes.numbers[at];
        MorphemeToken token = model->morpheme_tokens[number];
        if (token.role != SUFFIX && previous != PREFIX) *out++ = vocabulary->joint;
        previous = token.role;
        if (token.has_id) {
            *out++ = token.id;
            continue;
        }
        if (token.role != STEM) return NULL;
        Text stem = {model->morphology.lookup.morphemes.bytes + token.id, token.size};
        for (uint32_t *end = encode_pieces(vocabulary, &model->scanner, (Unit){STEM, stem}, out);
             out < end; out++) {
            if (vocabulary->tokens[*out].kind == BYTE) return NULL;
        }
    }
    for (uint32_t at = 0; at < reading->morphemes.variant; at++) *out++ = vocabulary->variant;
    return out;
}

/* Puts a case marker and a known word in place of the pieces up to `end`, if that is no longer. */
static uint32_t *recase_pieces(const Model *model, Text word, uint32_t *out, uint32_t *end) {
    const Vocabulary *vocabulary = &model->vocabulary;
    const Morphology *morphology = &model->morphology;
    size_t most = (size_t)(end - out) - 1;
    for (uint32_t casing = 0; casing < morphology->casings.count; casing++) {
        Form forms[2];
        unsigned count = known_forms(morphology, casing, word, forms);
        for (const Form *form = forms; form < forms + count; form++) {
            uint32_t ids[MAX_WORD_BYTES];
            Unit unit = {STEM, text_of(form)};
            size_t size = (size_t)(encode_pieces(vocabulary, &model->scanner, unit, ids) - ids);
            bool fits = size <= most;
            for (size_t at = 0; at < size; at++) fits &= vocabulary->tokens[ids[at]].kind != BYTE;
            if (!fits) continue;
            *out = vocabulary->case_ids.values[form->marker];
            end = (uint32_t *)memcpy(out + 1, ids, size * sizeof *ids) + size;
            most = size - 1;
        }
    }
    return end;
}

void read_new_words(const Model *model, const Text *words, size_t count, Lattice *lattice,
                    Reading *readings) {
    assert(count <= LOCKSTEP);
    foresee_readings(model, words, count);
    Text to_read[LOCKSTEP];
    for (size_t at = 0; at < count; at++) {
        uint32_t id = token_id(&model->vocabulary, STEM, words[at]);
        bool is_whole = id != NONE && model->vocabulary.tokens[id].whole;
        to_read[at] = slice(words[at], 0, is_whole ? 0 : words[at].size);
    }
    read_words(&model->morphology, to_read, count, lattice, readings);
    foresee_ids(model, to_read, readings, count);
}

uint32_t *encode_word(const Model *model, Text word, const Reading *reading, uint32_t *out) {
    uint32_t *end;
    if (is_splittable(model, &reading->morphemes) && (end = encode_reading(model, reading, out)))
        return end;
    if ((*out = token_id(&model->vocabulary, STEM, word)) != NONE) return out + 1;
    end = encode_pieces(&model->vocabulary, &model->scanner, (Unit){STEM, word}, out);
    return model->recases ? recase_pieces(model, word, out, end) : end;
}

uint32_t *encode_unit(const Model *model, Unit unit, Lattice *lattice, uint32_t *out) {
    const Vocabulary *vocabulary = &model->vocabulary;
    if (unit.kind == CLITIC) {
        if ((*out = textmap_get(&model->scanner.elisions, 0, unit.text)) != NONE) return out + 1;
        Rows ids = model->clitic_ids;
        uint32_t row = textmap_get(&model->scanner.clitics, 0, unit.text);
        assert(row != NONE); /* the scanner found it there */
        memcpy(out, ids.values + ids.starts[row], row_length(ids, row) * sizeof *out);
        return out + row_length(ids, row);
    }
    if (unit.kind == STEM) {
        Reading reading;
        read_new_words(model, &unit.text, 1, lattice, &reading);
        return encode_word(model, unit.text, &reading, out);
    }
    return encode_pieces(vocabulary, &model->scanner, unit, out);
}
