#include "support/own_rule.h"

#include "support/command.h"

void sn_build_plugin(const char *name, const char *source)
{
    const char *file = sn_write(sn_textf("%s.c", name), sn_textf("#include <sirnet/plugin.h>\n%s", source));
    const sn_ran built =
        sn_shell("cc -O1 -ffp-contract=off -shared -fPIC -I'%s/include' %s -o %s.so", SN_SOURCE_DIR, file, name);
    cr_assert_eq(built.status, 0, "%s", built.err);
}

void sn_build_example_plugin(const char *name)
{
    sn_build_plugin(name, sn_read(SN_SOURCE_DIR "/examples/plugin", sn_textf("%s.c", name)));
}

const char *sn_write_guest(const char *name, const char *expression)
{
    const sn_ran made = sn_shell("test -f node.py || { protoc -I '%s/proto' --python_out=. '%s'/proto/*.proto && "
                                 "cp '%s/examples/python-node/node.py' .; }",
                                 SN_SOURCE_DIR, SN_SOURCE_DIR, SN_SOURCE_DIR);
    cr_assert_eq(made.status, 0, "%s", made.err);
    return sn_textf(
        "/usr/bin/python3 %s",
        sn_write(name, sn_textf("import os, node as guest\nusual = guest.rule\n"
                                "guest.rule = lambda node, parameters: (lambda fm: %s)(usual(node, parameters))\n"
                                "guest.main()\n",
                                expression)));
}

void sn_expect_same_trace(const char *folder, const char *other, const char *column)
{
    const sn_csv *ours = sn_csv_read(folder, "trace.csv");
    const sn_csv *theirs = sn_csv_read(other, "trace.csv");
    cr_assert(ours->rows == theirs->rows && ours->rows > 90, "%zu rows against %zu", ours->rows, theirs->rows);
    for (size_t row = 0; row < ours->rows; row++) {
        const double expected = sn_csv_number(theirs, row, column);
        sn_assert_near(sn_csv_number(ours, row, column), expected, 1e-12 * fabs(expected));
    }
}
