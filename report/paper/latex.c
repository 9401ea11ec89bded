/* Tables as LaTeX that needs no package. */
#include "report/paper/paper.h"

#include "report/drawing.h"

static const sn_wording spellings[] = {{"\\", "\\textbackslash{}"},
                                       {"~", "\\textasciitilde{}"},
                                       {"^", "\\textasciicircum{}"},
                                       {"<", "\\textless{}"},
                                       {">", "\\textgreater{}"},
                                       {"|", "\\textbar{}"},
                                       {"\u2013", "--"},
                                       {"\u2212", "$-$"},
                                       {"\u00d7", "$\\times$"},
                                       {"\u00b5", "$\\mu$"},
                                       {"[", "{[}"},
                                       {"*", "{*}"}}; /* the end of the row before would take these two as its own */

/* Only whole cells of numbers are rewritten, so that a name such as "cell 1e-05" stays as it is. */
static void write_powers_of_ten(GString *latex, size_t from, const char *cell)
{
    if (!strchr(cell, 'e') || !g_regex_match_simple("^-?[\\d.]+(e[-+]\\d+)?( \\(.*)?$", cell, 0, 0)) {
        return;
    }
    g_autoptr(GRegex) exponent = g_regex_new("(?<=\\d)e(?:\\+|(-))0*(\\d+)", 0, 0, NULL);
    g_autofree char *written = g_regex_replace(exponent, latex->str + from, -1, 0, "$\\\\times10^{\\1\\2}$", 0, NULL);
    g_string_append(g_string_truncate(latex, from), written);
}

static void append_text(GString *latex, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        char bytes[8] = "";
        g_unichar_to_utf8(letter, bytes);
        const char *spelling = sn_look_up(spellings, SN_COUNT(spellings), bytes, NULL);
        if (spelling) {
            g_string_append(latex, spelling);
        } else if (letter == '-' && (at == valid || strchr(" (", at[-1])) && g_ascii_isdigit(at[1])) {
            g_string_append(latex, "$-$");
        } else {
            g_string_append(latex, letter < 128 && strchr("#$%&_{}", (int)letter) ? "\\" : "");
            g_string_append_unichar(latex, g_unichar_iscntrl(letter) ? ' ' : letter);
        }
    }
}

void sn_append_latex_table(GString *text, const json_t *table)
{
    const json_t *rows = json_object_get(table, "rows");
    g_string_append(text, "\\begin{table}\n\\centering\n\\caption{");
    append_text(text, sn_json_text(table, "title"));
    append_text(g_string_append(text, ". "), sn_json_text(table, "caption"));
    g_string_append(text, "}\n\\begin{tabular}{l");
    for (size_t column = 1; column < json_array_size(json_array_get(rows, 0)); column++) {
        g_string_append_c(text, 'r');
    }
    g_string_append(text, "}\n\\hline\n");
    for (size_t row = 0; row < json_array_size(rows); row++) {
        const json_t *cells = json_array_get(rows, row);
        for (size_t column = 0; column < json_array_size(cells); column++) {
            const char *cell = json_string_value(json_array_get(cells, column));
            const size_t from = g_string_append(text, column ? " & " : "")->len;
            append_text(text, cell);
            write_powers_of_ten(text, from, cell);
        }
        g_string_append(text, row ? " \\\\\n" : " \\\\\n\\hline\n");
    }
    g_string_append(text, "\\hline\n\\end{tabular}\n\\end{table}\n");
}
