#include "analysis/listing.h"

#include "analysis/flow.h"
#include "analysis/source_set.h"
#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/file.h"

#include <ctype.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"

struct parser {
    struct listing *listing;
    const struct target *target;
    struct routine *routine; // NULL between routines
    struct map files;        // from the number in .file to a text
    struct map rules;        // from an opcode's number among the texts
    struct map labels;       // from a label's number to the index of the next instruction
    const char *file;
    int64_t line;
    bool is_continued; // PTX spreads a call over several lines
};

static size_t intern_span(struct parser *parser, const char *start, size_t length)
{
    return intern_bytes(&parser->listing->texts, start, length);
}

static char unescape(char letter)
{
    static const char letters[] = "bfnrt";
    const char *found = strchr(letters, letter);
    return found ? "\b\f\n\r\t"[found - letters] : letter;
}

// The line's quoted name, after its quoted folder if it has one, with the assembler's escapes
// undone.
static size_t read_file_name(struct parser *parser, const char *line)
{
    AUTO(buffer_free) struct buffer name = {0};
    for (bool is_quoted = false; *line; line++) {
        if (*line == '"' && (is_quoted = !is_quoted)) {
            if (line[1] == '/')
                buffer_truncate(&name, 0);
            else if (name.size && name.data[name.size - 1] != '/')
                buffer_append_byte(&name, '/');
        } else if (is_quoted && *line == '\\' && strspn(line + 1, "01234567") >= 3) {
            buffer_append_byte(&name,
                               (char)((line[1] & 3) << 6 | (line[2] & 7) << 3 | (line[3] & 7)));
            line += 3;
        } else if (is_quoted) {
            buffer_append_byte(&name, *line == '\\' && line[1] ? unescape(*++line) : *line);
        }
    }
    AUTO_FREE char *plain = file_plain_path(buffer_text(&name));
    return intern_text(&parser->listing->texts, plain);
}

static const char *text_of(const struct parser *parser, size_t number)
{
    return interned_text(&parser->listing->texts, number);
}

static bool find_destination(struct parser *parser, struct statement *branch, const char *text)
{
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strspn(text, NAME_CHARACTERS);
        size_t name = intern_span(parser, text, length);
        const uint64_t *index = map_find(&parser->labels, name);
        if (index && *index < parser->routine->instructions.count) {
            branch->destination = *index;
            parser->routine->instructions.items[*index].label = text_of(parser, name);
            return true;
        }
    }
    return false;
}

static void end_routine(struct parser *parser)
{
    struct routine *routine = parser->routine;
    for (size_t index = 0; routine && index < routine->instructions.count; index++) {
        struct statement *branch = &routine->instructions.items[index];
        // AMD reaches far labels by adding to the program counter just before.
        if ((branch->flow == FLOW_BRANCH || branch->flow == FLOW_JUMP) &&
            !find_destination(parser, branch, branch->text) && index >= 2 &&
            text_after(branch->opcode, "s_setpc") && strstr(branch[-2].text, "post_getpc"))
            find_destination(parser, branch, branch[-2].text);
    }
    if (routine)
        flow_build(routine);
    map_free(&parser->labels);
    parser->routine = NULL;
    parser->line = 0;
}

static void begin_routine(struct parser *parser, const char *name)
{
    end_routine(parser);
    name += strspn(name, " \t\"");
    name = text_of(parser, intern_span(parser, name, strcspn(name, " \t\r\",(")));
    parser->routine = array_push(&parser->listing->routines, (struct routine){name});
}

// Each compiler has its own ways to start a routine and to give a source line, and none clash.
static void read_directive(struct parser *parser, char *line)
{
    const char *rest;
    char *end;
    if ((rest = text_after(line, ".loc")) && isblank((unsigned char)*rest)) {
        const uint64_t *file = map_find(&parser->files, strtoull(rest, &end, 10));
        parser->file = file ? text_of(parser, *file) : NULL;
        parser->line = strtoll(end, NULL, 10);
    } else if ((rest = text_after(line, strstr(line, "function") && *line == '.' ? ".type"
                                                                                 : "//.kernel "))) {
        if (!strstr(rest, "$local,")) // another name for the routine just begun
            begin_routine(parser, rest);
    } else if ((rest = strstr(line, ".entry ") ?: strstr(line, ".func ")) && *line == '.') {
        if (!text_after(line, ".extern"))
            begin_routine(parser, strstr(rest, ") ") ? strstr(rest, ") ") + 1 : strchr(rest, ' '));
    } else if (text_after(line, "//## File") || text_after(line, "FILE ")) {
        parser->file = text_of(parser, read_file_name(parser, line));
        parser->line = text_number_after(line, "\", line", 0);
    } else if ((rest = text_after(line, "// File: "))) {
        parser->file = text_of(parser, intern_span(parser, rest, strcspn(rest, "\r")));
    } else if ((rest = text_after(line, "// Line ") ?: text_after(line, "LOC "))) {
        parser->line = strtoll(rest, NULL, 10);
    } else if (text_after(line, ".Lfunc_end") || text_after(line, "$L__func_end") ||
               text_after(line, ".amdgpu_metadata")) {
        end_routine(parser);
    }
}

static const char *skip_predicate(const char *text, struct statement *instruction)
{
    if (*text != '@' && *text != '(')
        return text;
    instruction->is_predicated = !text_after(text, "(W)");
    return text_skip_blanks(text + strcspn(text, " \t"));
}

// Where the opcode alone does not tell.
static void refine(struct statement *instruction, enum dialect dialect, const char *comment)
{
    const char *text = instruction->text;
    if (dialect == DIALECT_AMD && text_after(instruction->opcode, "buffer_") &&
        instruction->unit == UNIT_GLOBAL && (strstr(comment, "Folded") || !*comment))
        instruction->unit = UNIT_SCRATCH; // OpenCL has no other use for them, unlike shaders
    if (dialect == DIALECT_INTEL && strstr(text, "EOT"))
        instruction->flow = FLOW_END;
    if (dialect == DIALECT_SASS && instruction->flow == FLOW_JUMP && strchr(text, ','))
        instruction->is_predicated = true;
}

static void squeeze_blanks(char *text)
{
    char *end = text;
    for (const char *next = text; *next; next++)
        if (!isblank((unsigned char)*next) || !isblank((unsigned char)next[1]))
            *end++ = *next == '\t' ? ' ' : *next;
    *end = '\0';
}

static void add_instruction(struct parser *parser, char *text, const char *comment)
{
    enum dialect dialect = parser->listing->dialect;
    bool has_line = parser->file && parser->line > 0;
    struct statement instruction = {.text = text,
                                    .file = has_line ? parser->file : NULL,
                                    .line = has_line ? parser->line : 0,
                                    .destination = NO_INDEX,
                                    .live_vgprs = NOT_COUNTED,
                                    .live_sgprs = NOT_COUNTED};
    const char *start = skip_predicate(text, &instruction);
    size_t opcode = intern_span(parser, start, dialect == DIALECT_LLVM ? 0 : strcspn(start, " ("));
    instruction.opcode = text_of(parser, opcode);
    uint64_t *known = map_insert(&parser->rules, opcode);
    if (!*known)
        *known = (uintptr_t)opcodes_classify(dialect, instruction.opcode);
    const struct opcode_rule *rule = (const struct opcode_rule *)(uintptr_t)*known;
    instruction.unit = rule->unit;
    instruction.flow = rule->flow;
    instruction.cycles = opcodes_cycles(dialect, parser->target, rule);
    refine(&instruction, dialect, comment);
    array_push(&parser->routine->instructions, instruction);
}

// Returns what is left of a statement, which may be nothing.
static char *join_ptx(struct parser *parser, char *text)
{
    bool was_continued = parser->is_continued;
    parser->is_continued =
        was_continued ? !strchr(text, ';') : text_after(text, "call") && !strchr(text, ';');
    if (!was_continued || !parser->routine->instructions.count)
        return text;
    struct statement *call =
        &parser->routine->instructions.items[parser->routine->instructions.count - 1];
    AUTO_FREE char *joined = memory_format("%.400s %s", call->text, text);
    call->text = arena_copy_text(&parser->listing->arena, joined);
    return text + strlen(text);
}

static void read_statement(struct parser *parser, char *line)
{
    static const char *const comment_marks[] = {
        [DIALECT_AMD] = ";",    [DIALECT_SASS] = "//", [DIALECT_PTX] = "//",
        [DIALECT_INTEL] = "//", [DIALECT_HOST] = "# ", [DIALECT_LLVM] = "  ;"};
    enum dialect dialect = parser->listing->dialect;
    char *comment = strstr(line, comment_marks[dialect]);
    if (comment)
        *comment++ = '\0';
    if (text_after(line, "/*") && strstr(line, "*/"))
        line = strstr(line, "*/") + 2;
    line = text_trim(line);
    if (dialect == DIALECT_PTX)
        line = join_ptx(parser, line);
    size_t length = strspn(line, NAME_CHARACTERS);
    if (length && line[length] == ':' && dialect != DIALECT_LLVM) {
        *map_insert(&parser->labels, intern_span(parser, line, length)) =
            parser->routine->instructions.count;
    } else if (isalnum((unsigned char)*line) || (*line && strchr("@(%]", *line))) {
        if (text_ends_with(line, ";"))
            line[strlen(line) - 1] = '\0';
        squeeze_blanks(line);
        add_instruction(parser, text_trim(line), comment ?: "");
    }
}

// PTX names its files only at the end.
static void read_files(struct parser *parser, const char *text)
{
    for (const char *found = text; (found = strstr(found, ".file")); found++) {
        char *name;
        uint64_t number = strtoull(found + strlen(".file"), &name, 10);
        if (name == found + strlen(".file"))
            continue;
        AUTO_FREE char *line = strndup(name, strcspn(name, "\n"));
        *map_insert(&parser->files, number) = read_file_name(parser, line ?: "");
    }
}

void listing_parse(struct listing *listing, const char *text, enum dialect dialect,
                   const struct target *target)
{
    *listing = (struct listing){.dialect = dialect};
    struct parser parser = {listing, target};
    read_files(&parser, text);
    char *rest = arena_copy_text(&listing->arena, text);
    for (char *line; (line = text_next_line(&rest));) {
        line = text_skip_blanks(line);
        bool is_visa_place = text_after(line, "FILE ") || text_after(line, "LOC ");
        if (is_visa_place || (*line && strchr("./$", *line)))
            read_directive(&parser, line);
        if (parser.routine && !is_visa_place)
            read_statement(&parser, line);
    }
    end_routine(&parser);
    map_free(&parser.files);
    map_free(&parser.rules);
}

void listing_free(struct listing *listing)
{
    FOR_EACH (routine, &listing->routines) {
        array_free(&routine->instructions);
        array_free(&routine->blocks);
        array_free(&routine->order);
    }
    array_free(&listing->routines);
    intern_free(&listing->texts);
    arena_free(&listing->arena);
}

struct routine *listing_find(const struct listing *listing, const char *name)
{
    FOR_EACH (routine, &listing->routines)
        if (routine->instructions.count && strcmp(routine->name, name) == 0)
            return routine;
    return NULL;
}
