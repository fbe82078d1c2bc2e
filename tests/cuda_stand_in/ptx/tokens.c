/* Words, numbers and punctuation. */
#include "ptx/parser.h"

#include <ctype.h>
#include <stdarg.h>

void reject(struct parser *p, const char *format, ...)
{
    int length = snprintf(p->error, ERROR_SIZE, "line %u; error: ", p->line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->error + length, ERROR_SIZE - length, format, arguments);
    va_end(arguments);
    explain(p->error);
    longjmp(p->escape, 1);
}

void reject_token(struct parser *p, const char *reason, struct token token)
{
    reject(p, "%s '%.*s'", reason, token.length, token.text);
}

static const char *skip_blanks(struct parser *p, const char *c)
{
    for (bool in_comment = false; *c; c++) {
        p->line += *c == '\n';
        if (in_comment ? c[0] == '*' && c[1] == '/' : c[0] == '/' && c[1] == '*') {
            in_comment = !in_comment;
            c++;
        } else if (!in_comment && c[0] == '/' && c[1] == '/') {
            c = strchrnul(c, '\n') - 1;
        } else if (!in_comment && !isspace((unsigned char)*c)) {
            break;
        }
    }
    return c;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

struct token take(struct parser *p)
{
    struct token taken = p->token;
    if (taken.text && !taken.length)
        reject(p, "unexpected end");
    const char *start = skip_blanks(p, p->rest), *c = start + (*start != 0);
    if (*start == '"') {
        c = strchrnul(c, '"');
        c += *c != 0;
    } else if (is_in_word(*start) || *start == '%' || *start == '.') {
        /* A mnemonic is one word with its modifiers, but directives are words of their own. */
        while (is_in_word(*c) || (*c == '.' && *start != '.') || (c[0] == ':' && c[1] == ':'))
            c += *c == ':' ? 2 : 1;
    }
    p->token = (struct token){start, (int)(c - start)};
    p->rest = c;
    return taken;
}

bool take_if(struct parser *p, const char *text)
{
    if (!is(p->token, text))
        return false;
    take(p);
    return true;
}

void expect(struct parser *p, const char *text)
{
    if (!take_if(p, text))
        reject(p, "expected '%s' before '%.*s'", text, p->token.length, p->token.text);
}

bool skip_annotation(struct parser *p)
{
    if (is(p->token, ".loc") || is(p->token, ".file") || is(p->token, ".target")) {
        p->rest = strchrnul(p->rest, '\n');
        take(p);
    } else if (take_if(p, ".version") || take_if(p, ".address_size")) {
        take(p);
    } else if (is(p->token, ".pragma") || is(p->token, ".section")) {
        const char *end = is(take(p), ".pragma") ? ";" : "}";
        while (!is(take(p), end))
            continue;
    } else {
        return false;
    }
    return true;
}

bool at_number(const struct parser *p)
{
    return isdigit((unsigned char)*p->token.text) || *p->token.text == '-';
}

uint64_t take_number(struct parser *p, struct type type)
{
    bool is_negative = take_if(p, "-");
    struct token token = take(p);
    if (!isdigit((unsigned char)*token.text))
        reject_token(p, "expected a number, not", token);
    int prefix = *token.text == '0' ? tolower((unsigned char)token.text[1]) : 0;
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {0};

    bool is_narrow = prefix == 'f';
    if (prefix == 'f' || prefix == 'd') {
        number.bits = strtoull(token.text + 2, NULL, 16);
    } else if (memchr(token.text, '.', token.length)) {
        number.wide = strtod(token.text, NULL);
    } else {
        char *end;
        uint64_t value =
            prefix == 'b' ? strtoull(token.text + 2, &end, 2) : strtoull(token.text, &end, 0);
        if (end + (*end == 'U') != token.text + token.length)
            reject_token(p, "malformed number", token);
        return is_negative ? -value : value;
    }
    if (is_narrow && type.kind == 'f' && type.bits == 64) {
        double wide = number.narrow;
        number.wide = wide;
        is_narrow = false;
    } else if (!is_narrow && type.bits == 32) {
        float narrow = number.wide;
        number.bits = 0;
        number.narrow = narrow;
        is_narrow = true;
    }
    return number.bits ^ (uint64_t)is_negative << (is_narrow ? 31 : 63);
}

bool read_type(struct token name, struct type *type)
{
    if (is(name, ".pred") || is(name, ".f16x2")) {
        *type = name.length == 5 ? (struct type){'p', 1} : (struct type){'h', 32};
        return true;
    }
    if (name.length < 3 || *name.text != '.' || !strchr("busf", name.text[1]))
        return false;
    char *end;
    long bits = strtol(name.text + 2, &end, 10);
    if (end != name.text + name.length || bits < 8 || bits > 64 || !bt_is_power_of_two(bits))
        return false;
    *type = (struct type){name.text[1], bits};
    return true;
}
