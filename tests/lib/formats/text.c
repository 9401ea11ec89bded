/* Tables and edge lists as people save them. */
#include "formats/matrix.h"
#include "support/command.h"

#include <string.h>

TestSuite(text_files, .timeout = 120);

/* The shape, the labels and the values; or the error. */
static const char *described(const char *name, const char *text)
{
    sn_error err = {0};
    g_autofree char *bytes = g_strdup(text);
    g_autoptr(sn_matrix) matrix = sn_matrix_parse(bytes, strlen(bytes), name, &(sn_wanted){0}, &err);
    if (!matrix) {
        cr_assert_eq(err.status, SN_BAD_INPUT, "%s", text);
        return sn_textf("%s", err.message);
    }
    sn_matrix_drop_numbering(matrix);
    cr_assert_eq(sn_matrix_make_dense(matrix, &err), SN_OK);
    g_autofree char *labels = matrix->labels ? g_strjoinv("|", matrix->labels) : g_strdup("");
    const char *all = sn_textf("%zux%zu %s:", matrix->rows, matrix->columns, labels);
    for (size_t i = 0; i < matrix->count; i++) {
        all = sn_textf("%s %g", all, matrix->values[i]);
        all = matrix->imaginary ? sn_textf("%s%+gi", all, matrix->imaginary[i]) : all;
    }
    return all;
}

static void expect_all(const char *const *texts, size_t count, const char *expected)
{
    for (size_t i = 0; i < count; i++) {
        const char *found = described("g.csv", texts[i]);
        cr_expect_str_eq(found, expected, "'%s' from:\n%s", found, texts[i]);
    }
}

Test(text_files, an_empty_last_cell_counts_with_or_without_a_line_end)
{
    const char *const texts[] = {"1\t2\n3\t4\n5\t", "1\t2\n3\t4\n5\t\n", "1,2\n3,4\n5,", "1,2\n3,4\n\"5\","};
    expect_all(texts, SN_COUNT(texts), "g.csv:3: column 2 has no value; write a number");
}

Test(text_files, every_dialect_gives_the_same_numbers)
{
    const char *const texts[] = {
        "1,0.25\n-0.5,2\n",
        "\uFEFF1,0.25\r\n-0.5,2",
        "1,0.25\r-0.5,2\r",
        "1;0,25\n-0,5;2\n;\n;\n",
        "1;0.25;\n-0.5;2;\n",
        "1\t0,25\n\u22120,5\t2\n",
        "\"1\",\"0,25\"\n\"-0,5\",\"2\"\n",
        "1, 0.25\n\n  \n-0.5, +2\n",
        "1,\t0.25\n-0.5,\t2\n",
        "1,0 0,25\n-0,5 2,0\n",
        "sep=|\n1|0,25\n-0,5|2\n",
        "# gains in dB\n1.000e+00 2.500e-01\n-5.000e-01 2.000e+00\n",
        "% MATLAB\n   1.0000000e+00\t   2.5000000e-01\t\n  -5.0000000e-01\t   2.0000000e+00\t\n",
        "1 0.25 # the first\n-0.5 2\n",
        "```csv\n1,0.25\n-0.5,2\n```\n",
        "Gains from A to B\n\n1,0.25\n-0.5,2\n",
        "Exported,2024-01-05\nRows,2\n\n1,0.25\n-0.5,2\n",
        ",,\n,1,0.25\n,-0.5,2\n",
        "0,1\n1,0.25\n-0.5,2\n",
        "dB,dB\n1,0.25\n-0.5,2\n",
    };
    expect_all(texts, SN_COUNT(texts), "2x2 : 1 0.25 -0.5 2");
}

Test(text_files, labels_name_the_rows_and_order_the_columns)
{
    const char *const texts[] = {
        "a 1,b 2\n1,0.25\n-0.5,2\n",
        "a 1,1,0.25\nb 2,-0.5,2\n",
        ",a 1,b 2\na 1,1,0.25\nb 2,-0.5,2\n",
        "Gains;;\n\nrx;B 2;A 1\na 1;0,25;1\nb 2;2;-0,5\n",
        "rx,\"a\n1\",b 2\n,dB,dB\n\"a\n1\",1,0.25\nb 2,-0.5,2\n",
        "\"a 1\" \"b 2\"\n\"a 1\" 1 0.25\n\"b 2\" -0.5 2\n",
        "site,a 1,b 2\n1,1,0.25\n2,-0.5,2\n",
        "a 1,b 2,Link,Notes\n1,0.25,a 1,\n-0.5,2,b 2,checked\n",
        "rx,1,2\na 1,1,0.25\nb 2,-0.5,2\n",
        "from,to,gain\nb 2,a 1,0.25\na 1,b 2,-0.5\na 1,a 1,1\nb 2,b 2,2\n",
    };
    expect_all(texts, SN_COUNT(texts), "2x2 a 1|b 2: 1 0.25 -0.5 2");
    cr_expect_str_eq(described("g", ",Tx2,Tx1\nRx1,0.25,1\nRx2,2,-0.5\n"), "2x2 Rx1|Rx2: 1 0.25 -0.5 2");
    cr_expect_str_eq(described("g", ",0,1\n0,1,0.25\n1,-0.5,2\n"), "2x2 0|1: 1 0.25 -0.5 2");
}

Test(text_files, vectors_and_complex_numbers)
{
    cr_expect_str_eq(described("v", "noise (mW)\n0.1\n-inf\n"), "2x1 : 0.1 -inf");
    cr_expect_str_eq(described("v", "sep=;\n0,5\n1,5\n"), "2x1 : 0.5 1.5");
    cr_expect_str_eq(described("v", ",0\n0,0.5\n1,1.5\n"), "2x1 0|1: 0.5 1.5");
    cr_expect_str_eq(described("v", "link 1,0.5\nlink 2,1.5\n"), "2x1 link 1|link 2: 0.5 1.5");
    cr_expect_str_eq(described("v", " (1.0e+00-2.0e-01j)  (3+0j)\n"), "1x2 : 1-0.2i 3+0i");
    cr_expect_str_eq(described("v", "4,1+2i,-3i\n"), "1x3 : 4+0i 1+2i 0-3i");
}

Test(text_files, an_edge_goes_from_its_column_to_its_row)
{
    const char *const texts[] = {
        "from,to,value\n0,2,5\n2,0,7\n",
        "Receiver;Transmitter;Gain dB\n2;0;5,0\n0;2;7\n",
        ",source,target,note,weight\n0,0,2,x,5\n1,2,0,y,7\n",
        "# from to weight\n0.0e0 2.0e0 5\n2 0 7\n",
    };
    expect_all(texts, SN_COUNT(texts), "3x3 : 0 0 7 0 0 0 5 0 0");
    cr_expect_str_eq(described("g.edgelist", "1 3 5\n3 1 7\n"), "3x3 1|2|3: 0 0 7 0 0 0 5 0 0");
    cr_expect_str_eq(described("g", "tx,rx\n205,101\n"), "2x2 101|205: 0 1 0 0");
    cr_expect_str_eq(described("g", "tx,rx\nn10,n2\n"), "2x2 n2|n10: 0 1 0 0");
}

Test(text_files, doubt_gets_a_message_with_the_line)
{
    const char *const cases[][2] = {
        {"", "g: it holds no row of numbers"},
        {"a,b\n", "g: it holds no row of numbers"},
        {"1,2\n3\n4,5\n", "g:2: this row has 1 columns, but others have 2"},
        {"1,,3\n4,5,6\n", "g:1: column 2 has no value"},
        {",2.5,3\n4,5,6\n7,8,9\n", "g:1: column 1 has no value"},
        {"#N/A,2\n3,4\n", "g:1: column 1 has no value ('#N/A')"},
        {"1,2\n3,NaN\n", "g:2: column 2 has no value ('NaN')"},
        {"ca. 1,2\n3,4\n", "g:1: column 1 is 'ca. 1'"},
        {",a,b\na,1,2 dB\nb,3,4\n", "g:2: column 3 is '2 dB'"},
        {"link,noise\na,about 1\nb,2\n", "g:2: column 2 is 'about 1'"},
        {"link,noise,unit\na,1,mW\nb,2,mW\n", "g:2: column 3 is 'mW'"},
        {"a,1,2\nb,3,4\nTotal,4,6\n", "g:3: this row holds totals"},
        {"1\t1,234\n2,345\t1\n", "g:1: in numbers such as 1,234"},
        {"0,5;1\n1.234;1\n", "g:1: a number here has a comma, and one on line 2 has a point"},
        {"1;1\n1.234,5;1\n", "without separators between thousands"},
        {",a,c\na,1,2\nb,3,4\n", "the name 'c' is not among those of the rows"},
        {"a,1,2\na,3,4\n", "g:2: the row name 'a' is empty or given twice"},
        {"from,to,value\n0,1,2\n0,1,3\n", "g:3: this link is given twice, first on line 2"},
        {"from,to,value\n0,1,2,5\n", "g:2: this row has 4 columns, not 3"},
        {"from,to,x,y\n0,1,2,5\n", "g:1: this edge list has 2 columns that could hold its values"},
        {"a,b,2\nb,a,3\n", "the header from,to,value"},
        {"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 5\n", "fewer entries than the 2"},
        {"%%MatrixMarket matrix coordinate real general\n2 2 1\n0 1 5\n", "g:3: column 1 is 0; write a whole number"},
        {"%%MatrixMarket matrix array real general\n100000 100000\n", "over the limit"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const char *found = described("g", cases[i][0]);
        cr_expect(strstr(found, cases[i][1]), "'%s' from:\n%s", found, cases[i][0]);
    }
}
