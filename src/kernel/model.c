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

static Text letters_of(const Model *model, MorphemeToken stem) {
    return (Text){model->morphology.lookup.morphemes.bytes + stem.id, stem.size};
}

/* The pieces of a word or of its stem, which are likely to have been prepared. */
static uint32_t *add_pieces(const Model *model, const NewWords *fresh, size_t word, Text text,
                            uint32_t *out) {
    Text prepared = fresh->unlisted[word].text;
    if (prepared.bytes != text.bytes || prepared.size != text.size)
        return encode_pieces(&model->vocabulary, &model->scanner, (Unit){STEM, text}, out);
    for (const uint32_t *id = word ? fresh->ends[word - 1] : fresh->ids; id < fresh->ends[word];)
        *out++ = *id++;
    return out;
}

/* NULL if an affix has no id, or a stem needs bytes. */
static uint32_t *encode_reading(const Model *model, const NewWords *fresh, size_t word,
                                uint32_t *out) {
    const Reading *reading = &fresh->readings[word];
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
        uint32_t *end = add_pieces(model, fresh, word, letters_of(model, token), out);
        for (; out < end; out++) {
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
    for (uint32_t casing = 0; most && casing < morphology->casings.count; casing++) {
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

/* The word if it is not split, or else its first stem that has no id. */
static Text unlisted_part(const Model *model, Text word, const Morphemes *morphemes) {
    if (!is_splittable(model, morphemes)) return word;
    Text stem = {word.bytes, 0};
    for (uint32_t at = morphemes->count; at--;) {
        MorphemeToken token = model->morpheme_tokens[morphemes->numbers[at]];
        if (token.has_id)
            prefetch(&model->vocabulary.tokens[token.id]);
        else if (token.role == STEM)
            prefetch((stem = letters_of(model, token)).bytes);
    }
    return stem;
}

void prepare_words(const Model *model, NewWords *fresh, Lattice *lattice) {
    const Vocabulary *vocabulary = &model->vocabulary;
    const Text *words = fresh->words;
    const size_t count = fresh->count;
    assert(count <= LOCKSTEP);
    foresee_readings(model, words, count);
    Text to_read[LOCKSTEP];
    for (size_t at = 0; at < count; at++) {
        uint32_t id = token_id(vocabulary, STEM, words[at]);
        bool is_whole = id != NONE && vocabulary->tokens[id].whole;
        to_read[at] = slice(words[at], 0, is_whole ? 0 : words[at].size);
    }
    read_words(&model->morphology, to_read, count, lattice, fresh->readings);
    foresee_tokens(model, fresh->readings, count);
    for (size_t at = 0, room = MAX_PIECES - count; at < count; at++) {
        Text text = unlisted_part(model, words[at], &fresh->readings[at].morphemes);
        if (text.size > room) text.size = 0;
        room -= text.size;
        fresh->unlisted[at] = (Unit){STEM, text};
    }
    encode_all_pieces(vocabulary, &model->scanner, fresh->unlisted, count, fresh->ids, fresh->ends);
}

uint32_t *encode_word(const Model *model, const NewWords *fresh, size_t at, uint32_t *out) {
    uint32_t *end;
    if (is_splittable(model, &fresh->readings[at].morphemes) &&
        (end = encode_reading(model, fresh, at, out)))
        return end;
    end = add_pieces(model, fresh, at, fresh->words[at], out);
    return model->recases ? recase_pieces(model, fresh->words[at], out, end) : end;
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
        NewWords fresh;
        fresh.words[0] = unit.text;
        fresh.count = 1;
        prepare_words(model, &fresh, lattice);
        return encode_word(model, &fresh, 0, out);
    }
    return encode_pieces(vocabulary, &model->scanner, unit, out);
}
