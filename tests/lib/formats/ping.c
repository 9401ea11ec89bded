/* Saved output of ping and fping. */
#include "formats/ping.h"
#include "support/command.h"

TestSuite(ping_logs, .timeout = 120);

#define HEADER "PING 192.0.2.1 (192.0.2.1) 56(84) bytes of data.\n"
#define REPLY(sequence, ms) "64 bytes from 192.0.2.1: icmp_seq=" #sequence " ttl=60 time=" #ms " ms\n"
#define SUMMARY(sent, received)                                                                                        \
    "\n--- 192.0.2.1 ping statistics ---\n" #sent " packets transmitted, " #received                                   \
    " received, 50% packet loss, time 9000ms\nrtt min/avg/max/mdev = 8.0/8.0/8.0/0.0 ms\n"
#define WINDOWS_HEADER "\r\nPinging 192.0.2.1 with 32 bytes of data:\r\n"
#define WINDOWS_REPLY(ms) "Reply from 192.0.2.1: bytes=32 time" ms "ms TTL=60\r\n"
#define WINDOWS_SUMMARY(counts)                                                                                        \
    "\r\nPing statistics for 192.0.2.1:\r\n    Packets: " counts " (25% loss),\r\n"                                    \
    "Approximate round trip times in milli-seconds:\r\n    Minimum = 8ms, Maximum = 8ms, Average = 8ms\r\n"
#define UNREACHABLE "Reply from 192.0.2.9: Destination host unreachable.\r\n"
#define ENDS HEADER REPLY(4, 8) REPLY(5, 8) REPLY(6, 8) REPLY(7, 8) SUMMARY(10, 4)
#define TWO_RUNS HEADER REPLY(1, 8) REPLY(2, 8) SUMMARY(2, 2) HEADER REPLY(1, 80) REPLY(2, 80) SUMMARY(2, 2)
#define THREE_LINKS                                                                                                    \
    "model: power-control\nslot_ms: 1\nlinks: {delay_ms: {trace: log.txt}}\n"                                          \
    "network: {gains: [[1, 0.1, 0.2], [0.2, 1, 0.1], [0.1, 0.1, 1]], noise_mw: 0.1, target_sir_db: 4}"

/* The times with - for a loss, or the error, or "no log". */
static const char *times_in(const char *text, bool format_1)
{
    sn_error err = {0};
    g_autoptr(GArray) pings = sn_pings_read(sn_write("log.txt", text), format_1, &(size_t){0}, &err);
    if (!pings) {
        return sn_textf("%s", err.status == SN_OK ? "no log" : err.message);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < pings->len; i++) {
        const double time_ms = g_array_index(pings, double, i);
        g_string_append_printf(list, time_ms == -1 ? " -" : " %g", time_ms);
    }
    return sn_textf("%s", list->str + (list->len > 0));
}

Test(ping_logs, every_ping_is_there_in_order)
{
    const char *cases[][2] = {
        {ENDS, "- - - 8 8 8 8 - - -"},
        {REPLY(4, 8) REPLY(5, 8) SUMMARY(6, 2), "- - - 8 8 -"},
        {REPLY(900, 8) REPLY(902, 9), "8 - 9"},
        {HEADER REPLY(1, 8) REPLY(2, 8) "no answer yet for icmp_seq=3\nno answer yet for icmp_seq=4\n" SUMMARY(4, 2),
         "8 8 - -"},
        {HEADER "no answer yet for icmp_seq=1\n" REPLY(2, 8) REPLY(1, 1500), "1500 8"},
        {HEADER REPLY(1, 8) "From 192.0.2.9 icmp_seq=2 Destination Host Unreachable\n", "8 -"},
        {HEADER REPLY(1, 8) "3 packets transmitted, 1 received, +2 errors, 66.6667% packet loss, time 2ms\n", "8 - -"},
        {REPLY(65535, 7) REPLY(1, 9), "7 - 9"},
        {TWO_RUNS, "8 8 80 80"},
        {HEADER REPLY(1, 8) "\033[1m2\033[0m\u00A0packets transmitted, 1 received, 50% packet loss\n", "8 -"},
        {REPLY(1, 8) REPLY(2, 8) REPLY(1, 80) REPLY(1, 70), "8 8 80 70"},
        {"Taken on Monday.\n" HEADER SUMMARY(2, 0) "Mon 4 Jan 10:00:00\n" HEADER REPLY(2, 8) "That is all.\n",
         "- - - 8"},
        {"PING lab (192.0.2.1): 56 data bytes\nRequest timeout for icmp_seq 0\n" REPLY(
             1, 8) "Request timeout for icmp_seq 2\n"
                   "4 packets transmitted, 1 packets received, 75.0% packet loss\n",
         "- 8 - -"},
        {"PING lab (192.0.2.1): 56 data bytes\n64 bytes from 192.0.2.1: seq=0 ttl=64 time=0.5 ms\n"
         "64 bytes from 192.0.2.1: seq=0 ttl=64 time=9 ms (DUP!)\n"
         "2 packets transmitted, 1 packets received, 1 duplicates, 50% packet loss\n",
         "0.5 -"},
        {"PING fe80::1%eth0(fe80::1%eth0) 56 data bytes\n[1700000000.5] 64 bytes from fe80::1%eth0: icmp_seq=1 ttl=64 "
         "time=2 ms\n",
         "2"},
        {"PING 192.0.2.1 (192.0.2.1) 56(84) Bytes an Daten.\n64 Bytes von 192.0.2.1: icmp_seq=1 ttl=60 Zeit=8,5 ms\n"
         "2 Pakete übertragen, 1 empfangen, 50% Paketverlust, Zeit 1001ms\n",
         "8.5 -"},
        {WINDOWS_HEADER WINDOWS_REPLY("=8") UNREACHABLE "General failure.\r\n" WINDOWS_REPLY("=8"), "8 - - 8"},
        {"(c) Microsoft Corporation. All rights reserved.\r\n" WINDOWS_HEADER
         "Request timed out.\r\n" WINDOWS_REPLY("<1") UNREACHABLE WINDOWS_SUMMARY(
             "Sent = 3, Received = 2, Lost = 1") "Done.\r\n" WINDOWS_HEADER WINDOWS_REPLY("=9")
             WINDOWS_SUMMARY("Sent = 2, Received = 1, Lost = 1"),
         "- 1 - 9 -"},
        {WINDOWS_HEADER WINDOWS_REPLY("=8")
             WINDOWS_SUMMARY("Sent = 1, Received = 1, Lost = 0") "Control-Break\r\n" WINDOWS_REPLY("=9")
                 WINDOWS_SUMMARY("Sent = 2, Received = 2, Lost = 0"),
         "8 9"},
        {"Ping wird ausgef\x81hrt f\x81r 192.0.2.1 mit 32 Bytes Daten:\r\nAntwort von 192.0.2.1: Bytes=32 Zeit=8ms "
         "TTL=60\r\n"
         "Zeit\x81"
         "berschreitung der Anforderung.\r\n\r\nPing-Statistik f\x81r 192.0.2.1:\r\n"
         "    Pakete: Gesendet = 2, Empfangen = 1, Verloren = 1\r\n    (50% Verlust),\r\nCa. Zeitangaben in "
         "Millisek.:\r\n"
         "    Minimum = 8ms, Maximum = 8ms, Mittelwert = 8ms\r\n",
         "8 -"},
        {"Envoi d'une requête 'Ping' 2001:db8::1 avec 32 octets de données :\nRéponse de 2001:db8::1 : temps=12 ms\n"
         "Délai d'attente de la demande dépassé.\n",
         "12 -"},
        {"正在 Ping 192.0.2.1 具有 32 字节的数据:\n请求超时。\n来自 192.0.2.1 的回复: 字节=32 时间=8ms TTL=60\n",
         "- 8"},
        {"Ответ от 192.0.2.1: число байт=32 время=8мс TTL=60\nПревышен интервал ожидания для запроса.\n", "8 -"},
        {"192.0.2.1 : 8.1 9.3 - 20.5\n", "8.1 9.3 - 20.5"},
        {"lab : [0], 64 bytes, 8.1 ms (8.1 avg, 0% loss)\nlab : [1], timed out (8.1 avg, 50% loss)\n\nlab : 8.1 -\n",
         "8.1 -"},
        {"PING times (lab), timeout=100ms\nrate : 10\ndelay_ms\n8\n", "no log"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        cr_expect_str_eq(times_in(cases[i][0], false), cases[i][1], "case %zu gave %s", i,
                         times_in(cases[i][0], false));
    }
}

Test(ping_logs, random_runs_come_back_whole)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(5);
    for (int round = 0; round < 60; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        for (int run = g_rand_int_range(dice, 1, 5); run > 0; run--) {
            const bool windows = g_rand_boolean(dice);
            const int sent = g_rand_int_range(dice, 1, 8);
            int received = 0;
            g_string_append(text, windows ? WINDOWS_HEADER : HEADER);
            for (int sequence = 1; sequence <= sent; sequence++) {
                const int ms = g_rand_boolean(dice) ? g_rand_int_range(dice, 1, 500) : 0;
                received += ms > 0;
                g_string_append_printf(expected, ms ? " %d" : " -", ms);
                if (windows) {
                    g_string_append_printf(text, ms ? WINDOWS_REPLY("=%d") : "Request timed out.\r\n", ms);
                } else if (ms) {
                    g_string_append_printf(text, "64 bytes from lab: icmp_seq=%d ttl=60 time=%d ms\n", sequence, ms);
                }
            }
            g_string_append_printf(text,
                                   windows ? "Statistics for 192.0.2.1:\nSent = %d, Received = %d, Lost = %d\n"
                                           : "%d packets transmitted, %d received, %d%% packet loss\n",
                                   sent, received, sent - received);
        }
        cr_assert_str_eq(times_in(text->str, false), expected->str + 1, "%s", text->str);
    }
}

Test(ping_logs, a_format_1_folder_keeps_its_reading)
{
    cr_assert_str_eq(times_in(ENDS, true), "8 8 8 8");
    cr_assert_str_eq(times_in(TWO_RUNS, true), "8 8");
    cr_assert_str_eq(times_in(HEADER REPLY(2, 8) REPLY(5, 9) REPLY(3, 7) SUMMARY(9, 8), true), "8 7 - 9");
    cr_assert_str_eq(times_in(WINDOWS_HEADER "Request timed out.\r\n" UNREACHABLE WINDOWS_REPLY("<1"), true), "- 1");
    cr_assert_str_eq(times_in("# from the lab\n8\n", true), "no log");
}

Test(ping_logs, a_scenario_reads_utf_16_and_refuses_what_it_cannot_trust)
{
    sn_write("plain.txt", WINDOWS_HEADER WINDOWS_REPLY("=8") UNREACHABLE WINDOWS_REPLY("=8"));
    const sn_ran ran =
        sn_shell("iconv -t UTF-16 plain.txt > log.txt && sirnet check %s", sn_write("s.yaml", THREE_LINKS));
    sn_assert_holds(ran.out, "a trace of 3 delays of 4 to 4 slots");
    sn_assert_holds(ran.out, "round trips from 1 run of ping, 1 of them lost");
    const char *cases[][2] = {
        {REPLY(999, 8) SUMMARY(1000, 990), "log.txt:4: this summary counts 990 replies to 1000 pings"},
        {HEADER REPLY(1, 8) "4 packets transmitted, 1 rec", "log.txt:3: this summary cannot be read"},
        {HEADER SUMMARY(4, 4), "without -q"},
        {HEADER SUMMARY(4, 0), "every message in links.delay_ms.trace was lost"},
        {HEADER REPLY(1, 8) SUMMARY(99999999999, 1), "limit of 10000000 pings"},
        {HEADER REPLY(1, 8) "64 bytes from 192.0.2.1: icmp_seq=2 ttl=60 time=1", "log.txt:3: this reply has no time"},
        {"a : 1 2\nb : 3 4\n", "log.txt:2: this line is for a second host"},
        {"seq=0 rtt=12.5ms rd=6.1ms sd=6.4ms ipdv=n/a\n", "export the delays one way as a column headed delay_ms"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_write("log.txt", cases[i][0]);
        sn_expect_refusal(THREE_LINKS, "", cases[i][1]);
    }
}
