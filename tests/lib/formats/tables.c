/* What a table says about itself is used, or refused with the cause. */
#include "experiment/experiment.h"
#include "support/command.h"

#include <string.h>

TestSuite(tables, .timeout = 120);

#define POWER(network) "{model: power-control, network: {" network "}}"
#define GAINS "gains: [[1, 0.3, 0.02], [0.01, 0.5, 0.1], [0.2, 0.05, 2]]"
#define MATRIX(key) POWER(key ", noise_mw: 0.1, target_sir_db: 4")
#define LINKS(links)                                                                                                   \
    "{model: power-control, slot_ms: 1, network: {" GAINS ", noise_mw: 0.1, target_sir_db: 4}, links: {" links "}}"
#define TRACE LINKS("delay_ms: {trace: t.csv}")
#define PLACES(sites, mobiles) POWER("layout: {sites: " sites ", mobiles: " mobiles "}, shadowing: {sd_db: 0}")
#define CITIES "{model: tsp, network: {cities: t.csv}}"

static sn_experiment *build(const char *yaml, const char *table, int format, sn_error *err)
{
    sn_write("t.csv", table);
    g_autoptr(sn_scenario) scenario = sn_scenario_parse(yaml, strlen(yaml), "s.yaml", err);
    cr_assert_not_null(scenario, "%s", err->message);
    scenario->format = format;
    return sn_experiment_new(scenario, err);
}

static double exact(const char *yaml, const char *table, int format, const char *name)
{
    sn_error err = {0};
    g_autoptr(sn_experiment) experiment = build(yaml, table, format, &err);
    cr_assert_not_null(experiment, "%s from:\n%s", err.message, table);
    g_autoptr(json_t) answers = json_object();
    experiment->model->exact(experiment, answers);
    return sn_number_at(answers, name);
}

/* The trace, or the delay of each link by rows, or the sites' and mobiles' positions; or else the error. */
static const char *numbers(const char *yaml, const char *table, int format)
{
    sn_error err = {0};
    g_autoptr(sn_experiment) experiment = build(yaml, table, format, &err);
    if (!experiment) {
        return sn_textf("%s", err.message);
    }
    const sn_links *links = experiment->plan.links;
    const Sirnet__Channel *channel = experiment->plan.terms[0]->channel;
    const char *all = "";
    for (size_t i = 0; i < links->laws[0]->n_trace; i++) {
        all = sn_textf("%s %d", all, links->laws[0]->trace[i]);
    }
    for (size_t i = 0; i < links->n_link_law; i++) {
        const sn_law *law = links->laws[links->link_law[i]];
        all = i % 4 ? sn_textf("%s %g", all, law->most + law->loss) : all;
    }
    for (size_t i = 0; channel && i < channel->n_site_xy + channel->n_mobile_xy; i++) {
        const double metres = i < channel->n_site_xy ? channel->site_xy[i] : channel->mobile_xy[i - channel->n_site_xy];
        all = sn_textf("%s %g", all, round(metres) + 0);
    }
    return all + (*all == ' ');
}

static void expect_numbers(const char *const cases[][3], size_t count, int format)
{
    for (size_t i = 0; i < count; i++) {
        const char *found = numbers(cases[i][0], cases[i][1], format);
        cr_expect_str_eq(found, cases[i][2], "'%s' from:\n%s", found, cases[i][1]);
    }
}

#define BY_SENDER "1.0,0.01,0.2\n0.3,0.5,0.05\n0.02,0.1,2.0\n"
#define TX_ROWS ",Rx1,Rx2,Rx3\nTx1,1.0,0.01,0.2\nTx2,0.3,0.5,0.05\nTx3,0.02,0.1,2.0\n"
#define RSSI                                                                                                           \
    "src,dst,rssi,loss\n0,0,0,0.01\n1,0,-5.228787452803376,0.01\n2,0,-16.989700043360187,0.01\n0,1,-20,0.01\n"         \
    "1,1,-3.010299956639812,0.01\n2,1,-10,0.01\n0,2,-6.9897000433601875,0.01\n1,2,-13.010299956639813,0.01\n"          \
    "2,2,3.010299956639812,0.01\n"
#define TARGETS POWER(GAINS ", noise_mw: 0.1, target_sir: t.csv")
#define NOISE POWER(GAINS ", noise_w: t.csv, target_sir_db: 4")

/* The powers are from NumPy's linalg.solve. */
Test(tables, labels_units_and_columns_give_the_same_powers)
{
    const char *const cases[][2] = {
        {MATRIX("gains: t.csv"), TX_ROWS},
        {MATRIX("gains: t.csv, transpose: true"), TX_ROWS},
        {MATRIX("gains: t.csv, transpose: true"), BY_SENDER},
        {MATRIX("gains: t.csv"), "Rx1,Rx2,Rx3\n" BY_SENDER},
        {MATRIX("gains: t.csv"), "transmitter,a,b,c\na,1.0,0.01,0.2\nb,0.3,0.5,0.05\nc,0.02,0.1,2.0\n"},
        {MATRIX("gains: t.csv"), "src,0,1,2\n0,1.0,0.01,0.2\n1,0.3,0.5,0.05\n2,0.02,0.1,2.0\n"},
        {MATRIX("gains: t.csv"), "dst,0,1,2\nsrc,,,\n0,1.0,0.01,0.2\n1,0.3,0.5,0.05\n2,0.02,0.1,2.0\n"},
        {MATRIX("gains: t.csv"), ",30,10,20\n10,0.02,1,0.3\n20,0.1,0.01,0.5\n30,2,0.2,0.05\n"},
        {MATRIX("gains_db: t.csv, transpose: true"), "Gain (linear)\n0,1,2\n" BY_SENDER},
        {MATRIX("gains_db: t.csv"), RSSI},
        {MATRIX("gains: t.csv"),
         "0 0 {'weight': 1.0}\n1 0 {'kind': 'a, b', 'weight': 0.3}\n2 0 {'weight': np.float64(0.02)}\n"
         "0 1 {'weight': 0.01}\n1 1 {'weight': 0.5}\n2 1 {'weight': 0.1}\n0 2 {'weight': 0.2}\n"
         "1 2 {'weight': 0.05}\n2 2 {'weight': 2}\n"},
        {TARGETS, "target_sir_db\n4\n4\n4\n"},
        {TARGETS, "link,Noise (mW),Target (dB),room\n0,0.1,4,lab\n1,0.1,4,hall\n2,0.1,4,\n"},
        {NOISE, "link,Noise (mW),Target (dB),room\n0,0.1,4,lab\n1,0.1,4,hall\n2,0.1,4,\n"},
        {NOISE, "link,noise,unit\na,-10,dBm\nb,-10,dBm\nc,-10,dBm\n"},
        {NOISE, "link;noise\n;uW\na;100\nb;100\nc;100\n"},
        {NOISE, "# noise_dbm\n-10\n"},
        {MATRIX("gains: t.csv"), "# rows are from Monday\n1,0.3,0.02\n0.01,0.5,0.1\n0.2,0.05,2\n"},
        {NOISE, "noise (pW)\n1e8\n"},
        {MATRIX("gains: t.csv"), "# rows are transmitters, columns are receivers\n" BY_SENDER},
        {MATRIX("gains: t.csv, transpose: true"), "# Row = Tx\n" BY_SENDER},
        {NOISE, "0\n1e-4\n1e-4\n1e-4\n"},
        {NOISE, "0,1,2\n1e-4,1e-4,1e-4\n"},
    };
    const double power_mw[] = {0.8232169, 0.7338644, 0.3784617};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        for (size_t link = 0; link < 3; link++) {
            const double found = 1000 * exact(cases[i][0], cases[i][1], 0, sn_textf("power_w.%zu", link));
            cr_expect_float_eq(found, power_mw[link], 1e-7, "%g from:\n%s", found, cases[i][1]);
        }
    }
}

Test(tables, no_measured_delay_is_dropped)
{
    const char *const cases[][3] = {
        {TRACE, "timeout\ntimeout\n8\n20\n40\n", "-1 -1 8 20 40"},
        {TRACE, "delay\n8\n\"\"\n40\n", "8 -1 40"},
        {TRACE, "delay_ms\n8\nNaN\n40\n", "8 -1 40"},
        {TRACE, "Run of Monday\ndelay_ms\n0\n40\n", "0 40"},
        {TRACE, "latency (s)\n0.008\n0.02\n-1\n0.04\n", "8 20 -1 40"},
        {TRACE, "Report\n\"\"\nlatency \uFF08s\uFF09\n0.008\n", "8"},
        {TRACE, "host,delay_us_avg\na,8000\n", "8"},
        {TRACE, "lab,8\nlab,20\n", "8 20"},
        {TRACE, "seq,delay,lost\n1,8,0\n2,0,1\n", "8 -1"},
        {TRACE, "delay_s,0.008,0.02\n", "8 20"},
        {TRACE, "delay_us\n8000\n20000\n40000\n", "8 20 40"},
        {TRACE, "delay\ns\n0.008\n", "8"},
        {TRACE, "RTT [\xB5s]\n16000\n", "8"},
        {TRACE, "Round-trip latency (ms)\n16\n", "8"},
        {TRACE, "8,\n20,\n", "8 20"},
        {TRACE, "rtt_min\n16\n", "8"},
        {TRACE, "half_rtt_ms\n8\n", "8"},
        {TRACE, "# made from ping logs\nowd_ms\n8\n", "8"},
        {TRACE, "# made from ping logs\nrtt_ms\n16\n", "8"},
        {TRACE, "seq,delay_ms\n1,8\n2,20\n", "8 20"},
        {TRACE, "seq,host,delayMs\n5,a,8\n9,a,40\n7,a,\n6,a,19.2\n", "8 20 -1 -1 40"},
        {TRACE, "time;rtt [ms];ttl\n10:00;16,0;64\n10:01;;\n10:02;-1;64\n", "8 -1 -1"},
        {TRACE, ",0\n0,8\n1,\n2,40\n3,5\n", "8 -1 40 5"},
    };
    expect_numbers(cases, SN_COUNT(cases), 0);
}

#define DELAYS LINKS("delay_ms: t.csv")
#define LATENCIES "src,dst,latency_ms,loss\n0,1,20,0\n1,0,30,0.5\n1,2,40,0\n"

Test(tables, a_measured_matrix_is_rounded_up_without_its_diagonal)
{
    const char *const cases[][3] = {
        {DELAYS, "0\t20.4\t31.7\n20.6\t0\t40.2\n31.1\t41.9\t0\n", "21 32 21 41 32 42"},
        {DELAYS, "0.4,20,30\n21,-1,40\n31,41,inf\n", "20 30 21 40 31 41"},
        {DELAYS, "Source,a,b,c\na,,20,30\nb,21,,40\nc,31,41,\n", "21 31 20 41 30 40"},
        {DELAYS, "tx,a,b,c,notes\n,-,-,-\na,,20,30,x\nb,21,,40,x\nc,31,41,,x\n", "21 31 20 41 30 40"},
        {DELAYS, "from,to,delay\n,,s\n1,0,0.02\n", "20 0 0 0 0 0"},
        {DELAYS, ",20,30\n21,,40\n31,41,\n", "20 30 21 40 31 41"},
        {DELAYS, "- 20 30\n21 - 40\n31 41 -\n", "20 30 21 40 31 41"},
        {DELAYS, "0,1,2\n0,20,30\n21,0,40\n31,41,0\n", "20 30 21 40 31 41"},
        {DELAYS, "0,1,2\n21,0,40\n31,41,0\n", "1 2 21 40 31 41"},
        {DELAYS, "tx_id,rx_id,delay\n1,0,20\n", "20 0 0 0 0 0"},
        {LINKS("loss: t.csv"), "from,to,Loss%\n1,0,0.5\n", "0.005 0 0 0 0 0"},
        {DELAYS, "# rtt\n0,20,30\n22,0,40\n32,42,0\n", "10 15 11 20 16 21"},
        {DELAYS, LATENCIES, "30 0 20 0 0 40"},
        {LINKS("delay_ms: t.csv, loss: t.csv"), LATENCIES, "30.5 0 20 0 0 40"},
        {LINKS("loss: t.csv"), "from,to,loss (%)\n1,0,25\n", "0.25 0 0 0 0 0"},
        {"{model: power-control, network: {gains: g.csv, noise_w: 1, target_sir: 1}, links: {delay: t.csv}}",
         "from,to,delay\n0,2,7\n", "7 0 0 0 0 0"},
    };
    sn_write("g.csv", ",2,0,1\n2,9,1,1\n0,1,9,1\n1,1,1,9\n");
    expect_numbers(cases, SN_COUNT(cases), 0);
}

#define SITES PLACES("t.csv", "[[100, 100]]")

/* At 50 degrees north, 0.014 degrees of longitude are 1000.6 m. */
Test(tables, positions_come_by_heading)
{
    const char *const cases[][3] = {
        {SITES, "site_id,x,y\n101,0,0\n102,1000,0\n", "0 0 1000 0 100 100"},
        {SITES, ",0\n0,(5+20j)\n1,(1005+20j)\n", "5 20 1005 20 100 100"},
        {SITES, "0+0i,1000+0i\n", "0 0 1000 0 100 100"},
        {SITES, "radio,cell,lon,lat,range\nLTE,11,8.0,50.0,900\nLTE,12,8.014,50.0,800\n", "0 0 1001 0 100 100"},
        {SITES, "# lat,lon\n50 8\n50 8.014\n", "0 0 1001 0 100 100"},
        {SITES, "\"lat\" \"lon\"\n\"1\" 50 179.993\n\"2\" 50 -179.993\n", "0 0 1001 0 100 100"},
        {SITES, "cell,unit,lon,lat\n11,0,8.0,50.0\n12,0,8.014,50.0\n", "0 0 1001 0 100 100"},
        {SITES, "LAT_DD,LONG_DD\n50,8\n50,8.014\n", "0 0 1001 0 100 100"},
        {SITES, "Latitude (decimal degrees),Longitude (decimal degrees)\n50,8\n50,8.014\n", "0 0 1001 0 100 100"},
        {SITES, "Breite;L\xE4nge\n50;8\n50;8,014\n", "0 0 1001 0 100 100"},
        {SITES, "Latitud,Longitud\n50,8\n50,8.014\n", "0 0 1001 0 100 100"},
        {SITES, "x_km,y_km\n0.1,0\n0.9,0\n", "100 0 900 0 100 100"},
        {SITES, "y,x\n1,2\n3,4\n", "2 1 4 3 100 100"},
        {SITES, "0.0,1\n3,4\n", "0 1 3 4 100 100"},
    };
    expect_numbers(cases, SN_COUNT(cases), 0);
}

/* The distances are by the haversine formula. */
Test(tables, degrees_give_true_distances)
{
    sn_write("sites.csv", "lat,lon\n50.0,8.0\n50.0,8.014\n");
    sn_write("users.csv", "lat,lon\n50.001,8.002\n50.001,8.011\n");
    const sn_csv *layout = sn_csv_read(sn_run(PLACES("sites.csv", "users.csv"), "--in-process").folder, "layout.csv");
    const double metres[] = {181.1036, 241.5393};
    for (size_t i = 0; i < 2; i++) {
        sn_assert_near(sn_csv_number(layout, 2 + i, "path_loss_db"), 128.1 + 37.6 * log10(metres[i] / 1000), 1e-3);
    }
    sn_assert_near(
        exact(CITIES, "city,lat_deg,lon_deg\na,60,10\nb,61,25\nc,52,13\nd,49,2\ne,55,-3\n", 0, "optimum_cost"),
        4612.746, 1e-3);
}

#define GRID POWER("path_loss_db: t.csv, axes: [mobile, site], noise_dbm: -100, target_sir_db: -3")
#define LOSSES "90.5,110.5\n107.5,85.5\n84.5,110.5\n"
#define RECTANGLE "10.5,10.5\n13.5,10.5\n13.5,14.5\n10.5,14.5\n"

Test(tables, headers_add_no_mobile_or_city)
{
    sn_assert_near(exact(GRID, "#0,1\n" LOSSES, 0, "total_power_w"), 0.15951e-3, 1e-8);
    sn_assert_near(exact(GRID, "ue,1,0\n7,110.5,90.5\n8,85.5,107.5\n9,110.5,84.5\n", 0, "total_power_w"), 0.15951e-3,
                   1e-8);
    sn_assert_near(exact(CITIES, "#0,1\n" RECTANGLE, 0, "optimum_cost"), 14, 1e-12);
}

Test(tables, doubt_is_refused_with_advice_for_the_key)
{
    const char *const cases[][3] = {
        {GRID, "0,1\n" LOSSES,
         "t.csv:1: this row, 0,1, may be pandas' default header, which leaves 3 rows, or the first of 4"},
        {CITIES, "0,1\n" RECTANGLE, "default header, which leaves 4 rows"},
        {SITES, "0,1\n100.5,100.5\n900.5,100.5\n", "default header, which leaves 2 rows"},
        {GRID, "ue,bs1,bs2,bs3\n1,80,100,\n2,100,80,\n", "t.csv:1: column 4 has a heading but no values"},
        {MATRIX("gains: t.csv"), "a,b,c\n1,0.1,\n0.1,1,\n", "column 3 has a heading but no values"},
        {GRID, "time,bs1,bs2\n1,80,100\n2,100,80\n", "t.csv:1: column 'time' would count as one more node"},
        {GRID, "lat,lon,a,b\n52.1,13.1,80,100\n", "column 'lat' would count"},
        {GRID, "ue,cell,path_loss_db\n1,1,80\n1,2,100\n2,1,100\n", "column 'cell' would count"},
        {DELAYS, "Round-trip times in ms\n0,20,30\n21,0,40\n31,41,0\n", "t.csv:1: this line speaks of round trips"},
        {TRACE, "t,measured\n1,\n2,\n", "column 2 has a heading but no values"},
        {TRACE, "timestamp\n1\n2\n", "headed 'timestamp'"},
        {TRACE, "0\n8.5\n", "default header"},
        {TRACE, "12ms\n8\n20\n", "t.csv:1: '12ms' is no number, and could be data"},
        {TRACE, "latency (s)\n0.008 s\n", "which is not a number"},
        {TRACE, "seq\n1\n2\n", "headed 'seq'"},
        {MATRIX("gains: t.csv"), "ap,0,1\n0,1,0\n1,0,1\n", "what the rows are: rx or tx"},
        {TRACE, "Request timed out\n8\n", "could be data or a heading"},
        {TRACE, "a,8\nhost,delay\nb,9\n", "t.csv:1: this row could be data"},
        {SITES, "a,1 km,2 km\nb,3,4\nc,5,6\n", "'1 km' is no number"},
        {TRACE, "<1\n8\n20\n", "'<1' is no number"},
        {TRACE, "delay\nerror\n8\n", "t.csv:2: 'error' is no number"},
        {TRACE, "delay\n8\n\n40\n9\n", "t.csv:3: this empty line may be a lost message"},
        {TRACE, "seq,delay\n1,8\n1,9\n", "t.csv:3: sequence number 1 is on line 2 too"},
        {TRACE, "seq,delay\n65535,8\n0,9\n", "t.csv:3: the sequence numbers start again"},
        {TRACE, "seq,delay\n1,8\n1e12,9\n", "over the limit"},
        {TRACE, "seq,delay\n1,8\nEnd of log\n", "t.csv:3: this row has 1 columns"},
        {TRACE, "latency,delay\n1,8\n", "2 columns that could hold its values"},
        {TRACE, "# exported with times in s\n\n0.008\n", "t.csv:1: this line speaks of s"},
        {LINKS("delay: {trace: t.csv}"), "delay_ms\n8\n", "add _ms to the key"},
        {LINKS("delay: t.csv"), "0,1,2.5\n1,0,2\n1,2,0\n", "t.csv:1: links.delay[0][2] is 2.5; write whole slots"},
        {DELAYS, "0,,30\n21,0,40\n31,41,0\n", "t.csv:1: links.delay_ms[0][1] has no value; write the link's delay"},
        {DELAYS, "src,dst,loss\n0,1,0\n", "headed 'loss', which is not what links.delay_ms holds"},
        {MATRIX("gains_db: t.csv"), "src,dst,path_loss_db\n0,0,80\n", "headed 'path_loss_db'"},
        {MATRIX("gains_db: t.csv"), "src,dst,rssi_dbm\n0,0,-80\n", "the received power over the power sent"},
        {MATRIX("path_loss_db: t.csv"), RSSI, "head the right one 'path_loss'"},
        {MATRIX("path_loss_db: t.csv"), "80,\n90,70\n", "(for no coupling, inf)"},
        {MATRIX("gains: t.csv"), "0 0 {'weight': 1}\n1 1 {}\n", "t.csv:2: column 3 has no value"},
        {MATRIX("gains: t.csv"), ",3,2\n4,5,6\n7,8,9\n", "its first cell is empty"},
        {MATRIX("gains: t.csv, transpose: true"), ",Tx1,Tx2\nRx1,1,0\nRx2,0,1\n", "labels them as receivers"},
        {MATRIX("gains: t.csv, axes: [receiver, transmitter]"), TX_ROWS, "write axes: [transmitter, receiver]"},
        {GRID, ",UE1,UE2,UE3\nBS1,90,95,99\nBS2,99,95,90\n", "write axes: [site, mobile]"},
        {NOISE, "noise_db\n-90\n", "unit as dB, but that of network.noise_w is W"},
        {NOISE, "a,b\n1,2\n3,4\n5,6\n", "head its column 'noise_w'"},
        {SITES, "x,y\n1,2\n3,\n", "t.csv:3: column 2 has no value; give both coordinates"},
        {SITES, "x_km,y_m\n1,2\n", "both m and km"},
        {SITES, "a,?,?\nb,1,2\nc,3,4\n", "t.csv:1: '?' is no number"},
        {SITES, "lat,lon\n50,8\n8,50\n", "check which column is the latitude"},
        {PLACES("t.csv", "[[50.001, 8.002]]"), "lat,lon\n50,8\n", "network.layout.sites is in degrees"},
        {PLACES("t.csv", "t.csv"), "X,Y\n8.002,50.001\n8.011,50.003\n", "they may be degrees"},
        {PLACES("[[0, 0]]", "t.csv"), "lat,lon\n50,8\n", "network.layout.mobiles is in degrees"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const char *found = numbers(cases[i][0], cases[i][1], 0);
        cr_expect(strstr(found, cases[i][2]), "'%s' from:\n%s", found, cases[i][1]);
    }
}

Test(tables, check_shows_what_was_read)
{
    sn_write("g.csv", TX_ROWS);
    sn_write("t.csv", "seq,latency (s),ttl\n1,0.008,64\n3,0.02,64\n");
    const char *scenario = "{model: power-control, slot_ms: 1, links: {delay_ms: {trace: t.csv}},"
                           " network: {gains: g.csv, noise_mw: 0.1, target_sir_db: 4}}";
    const json_t *files = sn_at(sn_check(scenario, ""), "files");
    cr_assert_eq(json_array_size(files), 2);
    cr_assert_eq(sn_number_at(files, "0.shape.1"), 3);
    sn_assert_holds(sn_text_at(files, "0.orientation"), "rows are transmitters");
    cr_assert_str_eq(sn_text_at(files, "1.columns.0"), "latency (s)");
    cr_assert_str_eq(sn_text_at(files, "1.unit"), "s");
    sn_assert_holds(sn_shell("sirnet check scenario.yaml").out,
                    "Read t.csv for links.delay_ms.trace: 3 values; column 'latency (s)'; unit s; lines 2 to 3;");
}

/* The numbers are those that 0.1.0 gives. */
Test(tables, files_of_a_format_1_folder_read_as_they_did)
{
    const char *const cases[][3] = {
        {TRACE, "timeout\ntimeout\n8\n20\n", "8 20"},
        {TRACE, "12ms\n8\n\n20\n\"\"\n40\n", "8 20 40"},
        {TRACE, "rtt (s)\n0.008\n4\n", "1 4"},
        {TRACE, "0\n8\n", "0 8"},
        {DELAYS, "src,dst,latency_ms,loss\n0,1,20,1\n1,2,40,2\n", "0 0 1 0 0 2"},
        {DELAYS, "Source,a,b,c\na,0,20,30\nb,21,0,40\nc,31,41,0\n", "20 30 21 40 31 41"},
        {SITES, "lat,lon\n50,8\n51,9\n", "50 8 51 9 100 100"},
        {SITES, "x_km,y_km\n1,0\n9,0\n", "1 0 9 0 100 100"},
        {SITES, "0,1\n3,4\n", "0 1 3 4 100 100"},
    };
    expect_numbers(cases, SN_COUNT(cases), 1);
    sn_assert_near(exact(MATRIX("gains: t.csv"), TX_ROWS, 1, "power_w.1"), 1.218925e-3, 1e-9);
    sn_assert_near(exact(MATRIX("gains: t.csv, transpose: true"), TX_ROWS, 1, "power_w.1"), 0.7338644e-3, 1e-9);
    sn_assert_near(exact(MATRIX("gains_db: t.csv"), RSSI, 1, "spectral_radius"), 5.023773, 1e-6);
    sn_assert_near(exact(TARGETS, "target_sir_db\n4\n4\n4\n", 1, "total_power_w"), 8.459544e-3, 1e-9);
    sn_assert_near(exact(GRID, "0,1\n" LOSSES, 1, "spectral_radius"), 1.003649, 1e-6);
    sn_assert_near(exact(CITIES, "0,1\n" RECTANGLE, 1, "optimum_cost"), 41.26243363, 1e-8);
    sn_assert_near(
        exact(CITIES, "city,lat_deg,lon_deg\na,60,10\nb,61,25\nc,52,13\nd,49,2\ne,55,-3\n", 1, "optimum_cost"),
        63.17368858, 1e-8);
    sn_assert_near(exact(CITIES, "city,lat,lon\na,60,10\nb,61,25\nc,52,13\nd,49,2\ne,55,-3\n", 1, "optimum_cost"),
                   4612.746, 1e-3);
}
