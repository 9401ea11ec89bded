#include "lib/optimisation/problems.h"
#include "models/gqkp/knapsack.h"
#include "models/tsp/cities.h"

#define HEAD "NAME : made up\nTYPE : TSP (with a remark)\nCOMMENT : a: b\nDIMENSION : 4\n"
#define PLACES "EDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n4 0 4\n"
#define QKP "four\n4\n6 5 8 3\n4 0 2\n6 0\n2\n\n0\n10\n2 3 4 5\n"

static sn_cities *read_cities(sn_scenario *scenario, const char *text)
{
    sn_cities *cities = sn_new(scenario, sn_cities, 1);
    *cities = sn_tsplib_read(scenario, sn_write("cities.tsp", text));
    cr_assert_not(sn_failed(scenario), "%s", scenario->error.message);
    return cities;
}

Test(optimise_files, each_weight_type_rounds_in_its_own_way, .timeout = 60)
{
    /* From the first city, the straight distances are 2.5, sqrt 2 and 100. */
    const struct {
        const char *type;
        double distances[3];
    } cases[] = {{"EUC_2D", {3, 1, 100}}, {"CEIL_2D", {3, 2, 100}}, {"ATT", {1, 1, 32}}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        g_autoptr(sn_scenario) scenario = sn_scenario_empty();
        const sn_cities *cities = read_cities(
            scenario,
            sn_textf(HEAD "EDGE_WEIGHT_TYPE:%s\nNODE_COORD_SECTION\n4 6.0e+01 -80\n1 0 0\n2 1.5 2\n3 -1 -1\nEOF\n",
                     cases[i].type));
        cr_assert_arr_eq(cities->distance + 1, cases[i].distances, sizeof cases[i].distances, "%s", cases[i].type);
    }
    /* A degree is 111.32 km. These lie 1.5 east, 0.5 south and 90 north; each distance is rounded down, plus 1. */
    g_autoptr(sn_scenario) scenario = sn_scenario_empty();
    const sn_cities *globe = read_cities(scenario, HEAD "EDGE_WEIGHT_TYPE : GEO\nEDGE_WEIGHT_FORMAT: FUNCTION "
                                                        "\nNODE_COORD_SECTION\n1 0 0\n2 0 1.30\n3 -0.30 0\n4 90 0");
    cr_assert_arr_eq(globe->distance, ((double[]){0, 167, 56, 10020}), 4 * sizeof(double));
    sn_assert_near(globe->places[2], 1.5, 1e-12);
}

Test(optimise_files, every_layout_gives_the_same_matrix, .timeout = 60)
{
    const double expected[] = {0, 1, 2, 3, 1, 0, 4, 5, 2, 4, 0, 6, 3, 5, 6, 0};
    const char *layouts[][2] = {{"FULL_MATRIX", "0 1 2 3 1 0\n4 5 2 4 0 6 3 5 6 0"},
                                {"UPPER_ROW", "1 2\n3 4 5 6"},
                                {"LOWER_ROW", "1 2 4 3 5 6\nDISPLAY_DATA_SECTION\n1 0 0 2 0 1 3 1 0 4 1 1"},
                                {"UPPER_DIAG_ROW", "9999 1 2 3 9999 4 5 9999 6 9999"},
                                {"LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0\n EOF\n"}};
    for (size_t i = 0; i < SN_COUNT(layouts); i++) {
        g_autoptr(sn_scenario) scenario = sn_scenario_empty();
        const sn_cities *cities = read_cities(
            scenario, sn_textf(HEAD "EDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : %s\nEDGE_WEIGHT_SECTION\n%s",
                               layouts[i][0], layouts[i][1]));
        cr_assert_arr_eq(cities->distance, expected, sizeof expected, "%s", layouts[i][0]);
        cr_assert_eq(cities->places != NULL, i == 2);
    }
}

Test(optimise_files, line_ends_and_byte_order_marks_do_not_matter, .timeout = 60)
{
    const char *ways[] = {"sed 's/$/\\r/'", "tr '\\n' '\\r'", "iconv -t UTF-16", "sed '1s/^/\\xef\\xbb\\xbf/'"};
    sn_write("plain.tsp", "DIMENSION: 4\n" PLACES);
    sn_write("plain.tour", "TOUR_SECTION\n1\n3\n2\n4\n-1\nEOF\n");
    sn_write("plain.txt", QKP);
    for (size_t i = 0; i < SN_COUNT(ways); i++) {
        cr_assert_eq(sn_shell("for end in tsp tour txt; do %s < plain.$end > other.$end; done", ways[i]).status, 0);
        const json_t *tour = sn_check("{model: tsp, network: {file: other.tsp, optimal_tour: other.tour}}", "");
        sn_assert_near(sn_number_at(tour, "exact.optimum.tour_length"), 5 + 4 + 5 + 4, 0);
        sn_assert_near(sn_number_at(sn_check("{model: gqkp, network: {file: other.txt}}", ""), "exact.optimum.profit"),
                       29, 0);
    }
}

Test(optimise_files, a_qkp_file_is_the_problem_written_out, .timeout = 60)
{
    sn_write("four.txt", QKP "\nComments\n\nDensity : 25.00 %\n");
    const sn_ran ran = sn_run("{model: gqkp, network: {file: four.txt, optimum: 29}}", "--in-process");
    const char *fingerprint = sn_text_at(ran.summary, "fingerprint");
    cr_assert_str_eq(fingerprint, sn_text_at(sn_run(SN_FOUR_ITEMS, "--in-process").summary, "fingerprint"));
    sn_assert_near(sn_number_at(ran.summary, "measures.profit"), -sn_number_at(ran.summary, "measures.objective"), 0);
    sn_assert_holds(sn_shell("rm four.txt; sirnet run %s/scenario.yaml --in-process", ran.folder).out, fingerprint);
}

Test(optimise_files, tables_give_places_or_distances, .timeout = 60)
{
    const struct {
        const char *text, *key;
        double length;
    } cases[] = {
        {"0,0\n3,4\n3,0\n0,4\n", "cities", 14},
        {"id,x,y\n1,0,0\n2,3,4\n3,3,0\n", "cities", 12},
        {"name,x,y\na,0,0\nb,3,4\nc,3,0\nd,0,4\n", "cities", 14},
        {"0,1,2\n1,0,2\n2,2,0\n", "distances", 5},
        {",a,b,c\na,0,3,5\nb,3,0,4\nc,5,4,0\n", "distances", 12},
        {"lat,lon\n0,0\n0,90\n90,0\n", "cities", 1.5 * G_PI * 6371.0088},
    };
    for (size_t i = 0; i < 2 * SN_COUNT(cases); i++) {
        sn_write("table.csv", cases[i / 2].text);
        const sn_ran ran = sn_run(sn_textf("{model: tsp, network: {%s: table.csv}}", i % 2 ? "file" : cases[i / 2].key),
                                  "--in-process");
        sn_assert_near(sn_number_at(ran.summary, "exact.optimum.tour_length"), cases[i / 2].length, 1e-9);
        sn_assert_near(sn_number_at(ran.summary, "measures.valid"), 1, 0);
    }
    sn_expect_refusal("{model: tsp, network: {distances: [[0, 1, 2], [1, 0, 3], [2, 4, 0]]}}", "", "symmetric");
    sn_expect_refusal("{model: tsp, network: {distances: [[1, 1, 2], [1, 0, 3], [2, 3, 0]]}}", "", "diagonal");
    sn_expect_refusal("{model: tsp, network: {cities: [[0, 1], [1, 0]]}}", "", "3 cities or more");
}

Test(optimise_files, a_sketch_keeps_the_distances_of_a_plane, .timeout = 60)
{
    g_autoptr(sn_scenario) scenario = sn_scenario_empty();
    const sn_cities *cities = read_cities(scenario, HEAD PLACES);
    double places[8];
    sn_cities_sketch(cities, places);
    for (size_t pair = 0; pair < 16; pair++) {
        const double *a = places + pair / 4 * 2;
        const double *b = places + pair % 4 * 2;
        sn_assert_near(hypot(a[0] - b[0], a[1] - b[1]), cities->distance[pair], 1e-9);
    }
}

Test(optimise_files, faults_name_their_line_and_cause, .timeout = 120)
{
    const char *problem = "{model: tsp, network: {file: bad}}";
    const char *tour = "{model: tsp, network: {random_cities: 4, optimal_tour: bad}}";
    const char *knapsack = "{model: gqkp, network: {file: bad}}";
    const char *cases[][3] = {
        {problem, "", "bad:1: the file ends with no DIMENSION"},
        {problem, "TYPE : ATSP\n", "bad:1: TYPE is 'ATSP'"},
        {problem, "\nDIMENSION : 85900\n",
         "bad:2: found '85900' where DIMENSION should be; write a whole number from 3 to 1000"},
        {problem, HEAD "EDGE_WEIGHT_TYPE : MAN_2D\n", "bad:5: EDGE_WEIGHT_TYPE is 'MAN_2D'"},
        {problem, HEAD "EDGE_WEIGHT_FORMAT : UPPER_COL\n", "bad:5: EDGE_WEIGHT_FORMAT is 'UPPER_COL'"},
        {problem, PLACES, "bad:2: NODE_COORD_SECTION comes before any DIMENSION"},
        {problem, HEAD PLACES "5 1 1\n", "bad:11: found '5' where a line of KEY : value"},
        {problem, HEAD PLACES "FIXED_EDGES_SECTION\n1 2\n-1\n", "bad:11: FIXED_EDGES_SECTION is not supported"},
        {problem, HEAD "NODE_COORD_SECTION\n1 0 0\n1 1 1\n", "bad:7: city 1 comes twice"},
        {problem, HEAD "NODE_COORD_SECTION\n1 0 0\n2 nan 1\n", "bad:7: found 'nan' where a coordinate"},
        {problem, HEAD "NODE_COORD_SECTION\n1 0 0\n2 1\n\n", "bad:7: the file ends where a coordinate"},
        {problem,
         HEAD "EDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1 2 3\n7 0",
         "bad:9: city 2 to 1 is 7, but 1 the other way"},
        {tour, "DIMENSION : 5\n", "bad:1: DIMENSION is 5, but the problem has 4"},
        {tour, "TOUR_SECTION\n0 1 2 3\n", "bad:2: found '0' where a city's number"},
        {tour, "TOUR_SECTION\n1 2 3\n-1\n", "bad:3: found '-1'"},
        {tour, "TOUR_SECTION\n1 2 3 4\n1\n", "bad:3: more follows"},
        {knapsack, "big\n1000000\n", "bad:2: found '1000000' where the number of items"},
        {knapsack, "two\n2\n1 1\n3\n0\n5\n1 2.5\n", "bad:7: found '2.5' where a weight"},
        {knapsack, QKP "7\n", "bad:11: more follows the 4 weights"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_write("bad", cases[i][1]);
        sn_expect_refusal(cases[i][0], "", cases[i][2]);
    }
}

Test(optimise_files, a_file_cut_short_anywhere_is_refused, .timeout = 60)
{
    const char *texts[] = {HEAD PLACES, QKP};
    for (size_t i = 0; i < SN_COUNT(texts); i++) {
        for (int length = 0; length + 1 < (int)strlen(texts[i]); length++) {
            const char *path = sn_write("cut", sn_textf("%.*s", length, texts[i]));
            g_autoptr(sn_scenario) scenario = sn_scenario_empty();
            if (i) {
                sn_qkp_read(scenario, path);
            } else {
                sn_tsplib_read(scenario, path);
            }
            const sn_error err = scenario->error;
            cr_assert_eq(err.status, SN_BAD_INPUT);
            cr_assert_eq(err.status, SN_BAD_INPUT);
        }
    }
}
