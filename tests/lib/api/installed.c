/* The guide's program, built outside the checkout against the installed library. */
#include "lib/api/library.h"

TestSuite(api_installed, .timeout = 120);

/* An instrumented library needs an instrumented program. */
static const char *const flags = sizeof SN_SANITIZE > 1 ? "-fsanitize=" SN_SANITIZE : "";

static const char *output_of(const char *line)
{
    const sn_ran ran = sn_shell("%s", line);
    cr_assert_eq(ran.status, 0, "%s\n%s%s", line, ran.out, ran.err);
    return ran.out;
}

static const char *block_of_guide(const char *language)
{
    const char *start =
        strchr(strstr(sn_read(SN_SOURCE_DIR "/docs", "library.md"), sn_textf("```%s\n", language)), '\n');
    return sn_textf("%.*s", (int)(strstr(start, "```") - start), start);
}

static void install(void)
{
    output_of("cmake --install '" SN_BIN_DIR "/..' --component library --prefix before && mv before moved");
    sn_write("first.c", block_of_guide("c"));
}

static void expect_the_commands_answers(const char *output)
{
    const sn_ran command = sn_run(SN_PAIR "links: {delay: 2, loss: 0.1}\ntrials: 100\n", "--in-process");
    cr_assert_str_eq(output, sn_textf("Fingerprint %s\nBy hand, the first link ends at 0.400 W\n",
                                      sn_text_at(command.summary, "fingerprint")));
}

Test(api_installed, pkg_config_builds_the_guides_program)
{
    install();
    output_of(sn_textf("export PKG_CONFIG_PATH=moved/lib/pkgconfig\n"
                       "cc() { command cc -std=c99 -pedantic -Wall -Wextra -Werror %s \"$@\"; }%s",
                       flags, block_of_guide("sh")));
    expect_the_commands_answers(output_of("LD_LIBRARY_PATH=moved/lib ./first 2>&1"));
}

Test(api_installed, so_does_cmake)
{
    install();
    sn_write("CMakeLists.txt",
             sn_textf("cmake_minimum_required(VERSION 3.25)\nproject(first C)%s", block_of_guide("cmake")));
    output_of(
        sn_textf("cmake -G Ninja -B out -DCMAKE_PREFIX_PATH=\"$PWD/moved\" -DCMAKE_C_FLAGS=%s && ninja -C out", flags));
    expect_the_commands_answers(output_of("out/first 2>&1"));
}

Test(api_installed, it_finds_its_reader_of_mat_files_beside_itself)
{
    install();
    sn_write("mat.c",
             "#include <sirnet/sirnet.h>\n#include <stdio.h>\n#include <unistd.h>\n"
             "int main(void) { sirnet_context *c = sirnet_context_new(); if (chdir(\"/\")) return 1;\n"
             "sirnet_scenario *s = sirnet_scenario_parse(c, \"{model: power-control, network: {gains: "
             "matrix-v7.mat}}\", \"" SN_SOURCE_DIR "/tests/lib/formats/octave\");\n"
             "sirnet_check(s); puts(sirnet_context_error(c)); sirnet_scenario_free(s); sirnet_context_free(c); }\n");
    sn_assert_holds(
        output_of(
            sn_textf("cc %s mat.c -Imoved/include -Lmoved/lib -lsirnet && LD_LIBRARY_PATH=moved/lib ./a.out", flags)),
        "has 2 rows of 3 numbers");
}

Test(api_installed, it_exports_the_header_and_cannot_print_exit_or_touch_signals)
{
    const char *library = "'" SN_BIN_DIR "/../lib/libsirnet.so'";
    cr_assert_str_eq(
        output_of(sn_textf("nm -D --defined-only -j %s | sort", library)),
        output_of("grep -o 'sirnet_[a-z_]*(' '" SN_SOURCE_DIR "/include/sirnet/sirnet.h' | tr -d '(' | sort"));
    cr_assert_str_empty(
        sn_shell("nm -D --undefined-only -j %s | cut -d@ -f1 | grep -Ex 'std(out|err)|printf|puts|perror|"
                 "g_print.*|_?exit|signal|sigaction|setlocale|(argp|zmq|zsock)_.*'",
                 library)
            .out);
    sn_assert_holds(output_of(sn_textf("readelf -d %s", library)), "[libsirnet.so.0]");
}
