package io.rookery.it.console;

import static io.rookery.it.harness.Patience.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.rookery.it.harness.Browser;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.Programs;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One browser, on an open and on a secured cluster. One is used at desktop width and the other at phone width, and the
 * layout of each view and each dialog is checked at both. With -Dscreenshots=true it leaves a picture of each in
 * target/screenshots.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleIT {
    private static final String MARKUP =
            "<b>a/b?c#d%</b><img src=x onerror=\"document.title='taken'\"><script>1</script>";
    private static final String LONG_NAME = "a-topic-with-a-name-that-is-far-too-long-for-one-line-of-a-phone";
    private static final String QUEUE = "<b>queue</b>";
    private static final int DESKTOP = 1280;
    private static final int PHONE = 390;
    private static final int HEIGHT = 844;
    // The tests that stop brokers.
    private static final int LAST = Integer.MAX_VALUE;

    private Children children;
    private Browser browser;
    private ConsolePage page;
    private ConsoleCluster open;
    private ConsoleCluster secured;
    private String setting = "";
    private int width = DESKTOP;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        String chromium = Programs.require("chromium", "chromium-browser", "google-chrome");
        children = new Children(folder);
        browser = new Browser(chromium, children, folder.resolve("profile"));
        page = new ConsolePage(browser);
        browser.resize(width, HEIGHT, 1);
        // The tests would otherwise spend most of their time waiting for the next refresh.
        browser.beforeEachPage(
                "{ const real = setTimeout; setTimeout = (task, millis) => real(task, millis === 2000 ? 400 : millis); }");
        open = new ConsoleCluster(folder.resolve("open"), false, "write", "read", "status");
        // Most of it is waiting, which the other cluster's start can use.
        var filling = new FutureTask<>(() -> {
            fill(open);
            return open;
        });
        new Thread(filling).start();
        secured = new ConsoleCluster(folder.resolve("secured"), true, "write", "read");
        fill(secured);
        filling.get();
    }

    @AfterAll
    void stop() throws Exception {
        for (AutoCloseable each : Arrays.asList(browser, children, open, secured)) {
            if (each != null) {
                each.close();
            }
        }
    }

    @AfterEach
    void nothingHasBrokenAndNoMarkupHasRun() throws Exception {
        List<String> complaints = List.copyOf(browser.complaints());
        browser.complaints().clear();
        // A refusal is logged as a failed load.
        assertThat(complaints)
                .filteredOn(line -> !line.matches(".*\"source\":\"network\".*/page/(api/|status.json).*"))
                .isEmpty();
        assertThat(browser.evaluate("document.title")).isNotEqualTo("taken");
    }

    @ParameterizedTest
    @CsvSource({"open, 1280, light", "secured, 390, dark"})
    void everyViewHasItsAddressAndFitsTheWindow(String kind, int width, String scheme) throws Exception {
        visit(kind, width, scheme);

        see(
                "overview",
                "",
                "main",
                "All is well.",
                "1 partition being reassigned",
                "Topics",
                "Groups",
                MARKUP,
                "Broker 2");
        see("topics", "topics", "#topics", LONG_NAME, "orders", "in sync", "kB", "__consumer_offsets", "internal");
        assertThat(browser.evaluate(
                        "[...document.links].find(each => each.innerText === 'orders').getClientRects().length"))
                .isEqualTo("1");
        see(
                "records",
                "topics/orders",
                "#records",
                "50 records",
                "aborted",
                "never",
                "hex",
                "00 ff",
                MARKUP,
                "order-119");
        page.click(".records tr:has(a[href$='/1/60']) .opener", "");
        page.awaitText(
                ".record",
                "{ \"id\": 12345678901234567890, \"note\": \"<b>bold</b>\" }",
                MARKUP,
                "<b>name</b>",
                MARKUP);
        check("opened");
        see("bytes", "topics/orders/records/0/60", "#record", "offset 60", "000000 00 ff 41 ..A");
        see("aborted", "topics/orders/records/0/61", "#record", "Its transaction was aborted.");
        see(
                "partitions",
                "topics/orders/partitions",
                "#partitions",
                "Partition 0",
                "in sync",
                "63",
                "Partition 1",
                "61");
        see("consumers", "topics/orders/groups", "#groups", MARKUP, "58", "billing", "13");
        see(
                "settings",
                "topics/moving/settings",
                "#settings",
                "leader.replication.throttled.replicas",
                "this topic",
                "retention.ms",
                "7 d");
        see("groups", "groups", "#groups", MARKUP, "Stable", "58", "billing", "13");
        page.click("#groups a", MARKUP);
        page.awaitText(
                "main",
                MARKUP,
                "classic",
                "orders-1",
                "<b>client</b>",
                "58",
                "Members",
                "<b>client</b>",
                "orders-0, orders-1");
        check("group");
        see("new-protocol", "groups/billing", "main", "consumer", "orders-0", "13", "Members", "worker");
        see(
                "brokers",
                "cluster",
                "main",
                "Broker 1",
                "controller",
                "Broker 2",
                "Open",
                "Disks",
                "broker-1",
                "online",
                "%");
        see("reassignments", "cluster/reassignments", "#moves", "moving-0", "of 5.4 MB");
        seeTraceAuditRoutesAndQueue();
        see("healing", "cluster/healing", "main", "Nothing needs healing.");
        see("missing", "topics/" + URLEncoder.encode("<b>", UTF_8), "main", "Cannot show topic '<b>'");
        see("nowhere", "nowhere", "main", "There is no such page");
    }

    private void seeTraceAuditRoutesAndQueue() throws Exception {
        see(
                "queue",
                "groups/" + URLEncoder.encode(QUEUE, UTF_8),
                "main",
                QUEUE,
                "queue",
                "Lag 0",
                "Dead 1",
                "Members 1",
                "jobs-0",
                "<b>worker</b>");
        page.click("a", "Dead letters");
        page.awaitText("#letters", "1 to send back", "jobs-0, offset 2", MARKUP, "A member rejected the record.");
        page.click("#letters .opener", "");
        page.awaitText(".record", "__dlq.errors.group", QUEUE);
        check("dead-letters");
        page.click("#letters a", "jobs-0");
        page.awaitText(
                "#trace",
                "In 3 topics",
                QUEUE,
                "dead letter",
                "Stored",
                "Rejected",
                "dlq.jobs-0, offset 0",
                "copied by route now",
                "not processing");
        page.awaitText("#trace", "<b>hasty</b>", "Skipped");
        check("trace");
        see(
                "removed",
                "topics/jobs/records/0/0",
                "main",
                "has no record at offset 0",
                "Trace",
                "slow",
                "Removed unread");
        see(
                "audit",
                "topics/jobs/audit",
                "main",
                "2 records skipped",
                "<b>hasty</b>",
                "1 record removed, unread by",
                "slow",
                "Stored 3 in all",
                "Which records",
                "1 to 2");
        page.choose("group", QUEUE);
        page.awaitText("main", "This group", "missed a record", "Read 3 committed");
        see(
                "routes",
                "topics/jobs/routes",
                "#routes",
                "later",
                "waiting",
                LONG_NAME,
                "<> '<b>'",
                "1 h",
                "2",
                "in 5",
                "now",
                "up to date");
    }

    @ParameterizedTest
    @CsvSource({"open, 1280, light", "secured, 390, dark"})
    void everyActionWorksAndThoseThatDestroyAskFirst(String kind, int width, String scheme) throws Exception {
        ConsoleCluster cluster = visit(kind, width, scheme);
        String name = "made-at-" + width;

        page.show("topics");
        page.click("button", "Create topic");
        page.fill("topic", "<b>");
        page.fill("partitions", "1");
        page.fill("settings", "cleanup.policy=delete");
        page.click("dialog button", "Create");
        page.awaitText("dialog .notice", "Cannot create topic '<b>'");
        check("create");
        page.fill("topic", name);
        browser.press("Enter");
        page.awaitText("main", name, "There are no records");

        page.click("button", "Write record");
        page.fill("key", MARKUP);
        page.fill("value", "{\"hello\":1}");
        page.fill("headers", "origin=<b>");
        check("write");
        page.click("dialog button", "Write");
        page.awaitText("#records", "1 record", MARKUP, "hello");
        page.click("button", "Write record");
        page.choose("valueFormat", "none");
        page.click("dialog button", "Review");
        page.awaitText("dialog", "Write a tombstone?");
        page.click("dialog button", "Write tombstone");
        page.awaitText("#records", "2 records", "tombstone");

        page.show("topics", name, "settings?filter=retention.ms");
        page.click("[aria-label='Change retention.ms']", "Change");
        page.fill("value", "5400000");
        browser.press("Enter");
        page.awaitText("dialog", "Now 604800000", "Then 5400000", "This can cost records.");
        check("setting");
        assertThat(retentionOf(cluster, name)).isEqualTo("604800000");
        assertThat(browser.evaluate("document.activeElement.innerText")).isEqualTo("Back");
        page.click("dialog button", "Change");
        page.awaitText("#settings", "2 set on this topic", "5400000 1 h 30 min");
        assertThat(retentionOf(cluster, name)).isEqualTo("5400000");

        String group = "<b>" + name;
        cluster.commit(group, name, 0, 0);
        page.show("groups", URLEncoder.encode(group, UTF_8));
        page.click("button", "Seek");
        page.choose("to", "newest");
        page.click("dialog button", "Review");
        page.awaitText("dialog", "It will skip 2 offsets", name + "-0");
        check("seek");
        assertThat(offsetOf(cluster, group)).isZero();
        page.click("dialog button", "Seek");
        page.awaitText("#toast", "moved in 1 partition");
        assertThat(offsetOf(cluster, group)).isEqualTo(2);

        redriveAndSeek(cluster, name);
    }

    private void redriveAndSeek(ConsoleCluster cluster, String topic) throws Exception {
        String queue = QUEUE + topic;
        cluster.createQueue(queue, topic);
        try (var worker = cluster.hire(queue, "worker", topic, 2)) {
            ConsoleCluster.work(worker, 2, record -> AcknowledgeType.REJECT);
        }
        page.show("groups", URLEncoder.encode(queue, UTF_8));
        page.awaitText("#figures", "Lag 0", "Dead 2");

        page.click("a", "Dead letters");
        page.click("button", "Redrive");
        page.click("dialog button", "Review");
        page.awaitText("dialog", "will get 2 jobs again", topic + "-0");
        check("redrive");
        assertThat(lagOf(cluster, queue)).isZero();
        page.click("dialog button", "Redrive");
        page.awaitText("#letters", "0 to send back · 2 sent back");
        assertThat(lagOf(cluster, queue)).isEqualTo(2);

        page.click("a.parent", queue);
        page.click("button", "Seek");
        page.choose("to", "newest");
        page.click("dialog button", "Review");
        page.awaitText("dialog", "It will skip 2 offsets", "counts as new", topic + "-0");
        check("seek-queue");
        assertThat(lagOf(cluster, queue)).isEqualTo(2);
        page.click("dialog button", "Seek");
        page.awaitText("#toast", "The queue is moved in 1 partition");
        assertThat(lagOf(cluster, queue)).isZero();
    }

    @Test
    void aDialogThatIsOpenedAgainAtOnceStaysOpen() throws Exception {
        visit("open", DESKTOP, "light");
        page.show("topics");
        page.click("button", "Create topic");
        page.await("document.querySelector('dialog[open]')");

        // The browser reports that the first has closed only when the second is open.
        String isOpen = browser.evaluate("""
                (async () => {
                  const press = text => [...document.querySelectorAll('button')].find(each => each.innerText.includes(text)).click();
                  const reported = new Promise(resolve => document.querySelector('dialog').addEventListener('close', resolve));
                  press('Cancel');
                  await null;
                  press('Create topic');
                  await reported;
                  await new Promise(requestAnimationFrame);
                  return Boolean(document.querySelector('dialog[open]'));
                })()""");

        assertThat(isOpen).isEqualTo("true");
    }

    @Test
    void recordsAreBrowsedSearchedAndFollowedByKeyboard() throws Exception {
        visit("open", DESKTOP, "light");
        page.show("topics", "orders");
        page.click("button", "Show older");
        page.awaitText("#scan", "100 records");

        browser.press("/");
        browser.type("ITEM 7\"");
        browser.press("Enter");
        page.awaitText("#records", "1 found in 124 offsets", "order-7");
        assertThat(browser.evaluate("location.hash + document.activeElement.name"))
                .endsWith("?text=ITEM+7%22text");
        see("by-key", "topics/orders/records?key=order-11", "#records", "1 found", "item 11");
        see("by-header", "topics/orders/records?header=%3Cb%3Ename%3C%2Fb%3E", "#records", "1 found", MARKUP);

        page.show("topics", "orders", "records?from=offset&partition=1");
        page.awaitText("#records", "order-1 ");
        page.fill("offset", "58");
        browser.press("Enter");
        page.awaitText("#records", "3 records", "order-117", "order-119");
        page.click(".switch button", "Time");
        page.choose("time", "2200-01-01T00:00:01");
        page.click("button", "Search");
        page.awaitText("#records", "There are no records from there on");

        page.show("topics", LONG_NAME, "records?from=live");
        page.awaitText("#records", "Following");
        open.write(LONG_NAME, 0, "first", "news");
        page.pointAt(".records td", "first");
        open.write(LONG_NAME, 0, "second", "news");
        page.awaitText("#scan", "Holding still");
        browser.mouse("mouseMoved", 0, 0);
        page.awaitText("#records", "Following", "second", "first");
        check("live");
    }

    @Test
    void recordsOfAMegabyteAreCutAndASearchOfThemCanBeStopped() throws Exception {
        visit("open", DESKTOP, "light");
        see("large", "topics/moving", "#records", "6 records", "900 kB");
        assertThat(page.text("#records")).hasSizeLessThan(3000);
        page.click(".opener", "");
        page.awaitText(".record", "Only the start is shown.");
        page.click("button", "Show all");
        page.await("document.querySelector('pre').textContent.length === 900000");

        // Each step after the first waits, so that the search is caught in the middle.
        browser.evaluate("""
                window.realFetch = fetch;
                window.fetch = (address, options) => (options.body && JSON.parse(options.body).cursor
                  ? new Promise((_, reject) => { window.waiting = options.signal; waiting.onabort = reject; }) : realFetch(address, options));
                """);
        page.show("topics", "moving", "records?text=absent");
        page.awaitText("#scan", "0 found", "searched", "of 6 offsets");
        page.await("window.waiting");
        page.click("button", "Stop");
        page.await("waiting.aborted");
        browser.evaluate("window.fetch = realFetch");
        page.click("button", "Continue");
        page.awaitText("#records", "0 found in 6 offsets", "No record matches");
    }

    @Test
    void aVisitorHasExactlyTheirAcls() throws Exception {
        var describe = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, "moving", PatternType.LITERAL),
                new AccessControlEntry("User:ann", "*", AclOperation.DESCRIBE, AclPermissionType.ALLOW));
        var read = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
                new AccessControlEntry("User:ann", "*", AclOperation.READ, AclPermissionType.ALLOW));
        secured.admin.createAcls(List.of(describe, read)).all().get();
        page.load(secured.address(1, "ann"));

        page.awaitText("body", "ann", "Topics", "moving", "orders");
        assertThat(page.text("main")).doesNotContain(LONG_NAME, "billing", "127.0.0.1");
        see("ann-reads", "topics/orders", "#records", "order-119");
        assertThat(page.text("main")).doesNotContain("Write record");
        see("ann-sees", "topics/moving", "main", "You may not read this topic.");
        see("ann-settings", "topics/orders/settings", "main", "You may not see");
        see("ann-routes", "topics/orders/routes", "main", "You may not see");
        see("ann-audit", "topics/moving/audit", "main", "You may not audit");
        see("ann-trace", "topics/orders/records/0/0", "#trace", "In 1 topic", "Stored");
        assertThat(page.text("main")).doesNotContain("billing", MARKUP);
        see("ann-letters", "groups/billing/dead-letters", "main", "Cannot find the dead-letter topic");
        see("ann-group", "groups/billing", "main", "'User:ann' is not allowed DESCRIBE");
        see("ann-disks", "cluster", "main", "Cannot show the disks");
        page.show("topics");
        page.click("button", "Create topic");
        page.fill("topic", "anns");
        browser.press("Enter");
        page.awaitText("dialog .notice", "'User:ann' is not allowed CREATE");
        browser.press("Escape");
        page.await("!document.querySelector('dialog') && document.activeElement.innerText === 'Create topic'");
    }

    @Test
    void theOtherModesOfferLess() throws Exception {
        page.load(open.address(2, ""));
        see("read-only", "topics/orders/settings", "#settings", "retention.ms");
        assertThat(page.text("main")).doesNotContain("Write record", "Change");

        page.load(open.address(3, ""));
        see("status-topic", "topics/orders", "main", "Partitions", "Partition 0");
        see("status-records", "topics/orders/records", "main", "rookery.http.console=read");
        see("status-group", "groups/billing", "#topics", "orders 13");
        see("status-moves", "cluster/reassignments", "#moves", "moving-0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"open", "secured"})
    void anotherSiteCanNeitherReadNorChangeThoughTheBrowserIsLoggedIn(String kind) throws Exception {
        ConsoleCluster cluster = visit(kind, DESKTOP, "light");
        String console = cluster.address(1, "admin").replaceFirst("//.*@", "//");
        HttpServer site = HttpServer.create(new InetSocketAddress(Ports.HOST, 0), 0);
        site.createContext("/", exchange -> {
            exchange.getResponseHeaders().set("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, 0);
            exchange.close();
        });
        site.start();
        try {
            page.load("http://" + Ports.HOST + ":" + site.getAddress().getPort() + "/");
            String outcomes = browser.evaluate("""
                    const body = JSON.stringify({ topic: 'foreign', partitions: 1, replicationFactor: 1, settings: {} });
                    const headers = { 'X-Requested-With': 'console', 'Content-Type': 'application/json' };
                    const send = (path, options) => fetch('%s' + path, { credentials: 'include', ...options });
                    Promise.allSettled([
                      send('page/status.json'),
                      send('page/api/record?topic=orders&partition=0&offset=0', { mode: 'no-cors' }),
                      send('page/api/create-topic', { method: 'POST', body, headers }),
                      send('page/api/create-topic', { method: 'POST', body, mode: 'no-cors' }),
                    ]).then(all => all.map(each => each.status).join());
                    """.formatted(console));
            assertThat(outcomes).isEqualTo("rejected,rejected,rejected,rejected");
            assertThat(cluster.admin.listTopics().names().get()).doesNotContain("foreign");

            browser.evaluate("document.body.append(Object.assign(document.createElement('iframe'), { src: '%s' }))"
                    .formatted(console));
            waitFor("the frame's refusal")
                    .until(() -> browser.complaints().toString().contains("frame-ancestors"));

            browser.evaluate("location = '%s#/topics/orders'".formatted(console));
            page.awaitText("#records", "order-119");
        } finally {
            site.stop(0);
            browser.complaints().clear();
        }
    }

    @Test
    void aRefreshDisturbsNoClickSelectionOrFocusAndShowsATrickleButNoCommit() throws Exception {
        visit("open", DESKTOP, "light");
        double[] link = page.pointAt("#groups a", "billing");
        browser.mouse("mousePressed", link[0], link[1]);
        browser.evaluate("getSelection().selectAllChildren(document.querySelector('#topics td'))");
        String selected = browser.evaluate("getSelection().toString()");

        open.create("trickle", List.of(List.of(1)));
        open.write("trickle", 0, "only", "one");
        // It overtakes every other group, so the rows would move.
        for (int count = 0; count < 40; count++) {
            open.commit("a-laggard", "orders", 1, 0);
        }
        page.awaitText("#groups", "billing", "a-laggard");
        page.await("/[1-9]/.test(document.querySelector('#traffic strong').innerText)");
        assertThat(Double.parseDouble(page.text("#traffic strong"))).isLessThan(4);

        assertThat(browser.evaluate("document.activeElement.innerText + getSelection()"))
                .isEqualTo("billing" + selected);
        browser.mouse("mouseReleased", link[0], link[1]);
        page.awaitText("h1", "billing");
    }

    @Test
    void aBrokerThatFallsSilentIsNotCalledWellAndLinksToTheOthers() throws Exception {
        visit("open", DESKTOP, "light");
        browser.evaluate("window.fetch = () => new Promise(() => { window.isWaiting = true; })");
        page.await("window.isWaiting");
        browser.evaluate("{ const real = Date.now; Date.now = () => real() + 5000; }");

        page.awaitText("#silence", "slow to answer", "s old", "Open broker 2", "Open broker 3");
        assertThat(page.text("body")).doesNotContain("All is well", "Healthy");
        check("silent");
        page.click("#silence a", "Open broker 2");
        page.awaitText("#age", "Broker 2");
    }

    // The real report with more topics in it: making them for real would take most of the test's time.
    @Test
    void tenThousandPartitionsDrawFewRows() throws Exception {
        visit("open", DESKTOP, "light");
        browser.evaluate("""
                window.realFetch = fetch;
                window.fetch = async (address, options) => {
                  if (!address.pathname.endsWith('status.json')) return realFetch(address, options);
                  const report = await (await realFetch(address, options)).json();
                  const orders = report.topics.find(topic => topic.name === 'orders');
                  const many = Array.from({ length: 5000 }, (_, index) => ({ ...orders.partitions[0], index }));
                  report.topics = [{ ...orders, partitions: many }, ...many.map(one => ({ ...orders, name: `t${one.index}`, partitions: [one] }))];
                  return Response.json(report);
                };
                """);

        see("many-topics", "topics", "main", "10,000 partitions", "50 of 5,001");
        assertThat(page.count("main *")).isLessThan(1000);
        page.fill("filter", "T4999");
        page.await("document.querySelectorAll('tbody tr').length === 1");
        see("many-partitions", "topics/orders/partitions", "#partitions", "50 of 5,000");
    }

    @Test
    @Order(LAST)
    void whatIsMissingAfterAFailureIsNeverPassedOffAsWhole() throws Exception {
        open.create("split", List.of(List.of(1), List.of(3)));
        open.write("split", 0, "kept", "here");
        open.commit("split", "split", 0, 0);
        open.commit("split", "split", 1, 0);
        visit("open", PHONE, "light");

        open.broker(3).kill();

        page.awaitText(
                "main",
                "Broker 3 is down.",
                "offline",
                "Records a second at least",
                "Lag of all groups at least",
                "split",
                "1 offline");
        check("trouble");
        see(
                "partial-records",
                "topics/split",
                "main",
                "Records at least 1",
                "Records of partition 1 are missing here.",
                "kept");
        see("lost", "cluster/healing", "#losses", "Broker 3", "gone");
        open.broker(1).kill();
        page.awaitText("#silence", "This broker does not answer.", "Open broker 2");
    }

    private static void fill(ConsoleCluster cluster) throws Exception {
        cluster.create("orders", List.of(List.of(1, 2), List.of(2, 1)));
        cluster.create(LONG_NAME, List.of(List.of(2)));
        cluster.create("moving", List.of(List.of(1)));
        long start = System.currentTimeMillis() - 60_000;
        for (int index = 0; index < 120; index++) {
            cluster.producer.send(new ProducerRecord<>(
                    "orders",
                    index % 2,
                    start + index,
                    utf8("order-" + index),
                    utf8("{\"what\":\"item %d\"}".formatted(index))));
        }
        var marked = new ProducerRecord<>(
                "orders", 1, start + 200, utf8(MARKUP), utf8("{\"id\":12345678901234567890,\"note\":\"<b>bold</b>\"}"));
        marked.headers().add("<b>name</b>", utf8(MARKUP));
        cluster.producer.send(marked);
        cluster.producer.send(new ProducerRecord<>("orders", 0, start + 201, null, new byte[] {0, -1, 'A'}));
        cluster.producer.flush();
        try (var transactions = cluster.producer(Map.of("transactional.id", "doubter"))) {
            transactions.initTransactions();
            transactions.beginTransaction();
            transactions
                    .send(new ProducerRecord<>("orders", 0, null, utf8("never")))
                    .get();
            transactions.abortTransaction();
        }
        cluster.commit(MARKUP, "orders", 1, 3);
        cluster.commit("billing", "orders", 0, 50);
        cluster.join(MARKUP, "classic", "<b>client</b>", "orders");
        cluster.join("billing", "consumer", "worker", "orders");
        fillJobs(cluster);
        startSlowReassignment(cluster);
    }

    /** Of three jobs, the last is rejected. One group skips two, and the first is removed before another has read it. */
    private static void fillJobs(ConsoleCluster cluster) throws Exception {
        cluster.create("jobs", List.of(List.of(2)));
        cluster.create("copies", List.of(List.of(1)));
        cluster.createQueue(QUEUE, "jobs");
        cluster.write("jobs", 0, "first", "job");
        cluster.commit("slow", "jobs", 0, 0);
        cluster.commit("<b>hasty</b>", "jobs", 0, 1);
        cluster.configure(
                ConfigResource.Type.TOPIC,
                "jobs",
                "rookery.route.now.to=copies",
                "rookery.route.later.to=" + LONG_NAME,
                "rookery.route.later.delay.ms=3600000",
                "rookery.route.later.where=tag IS NULL OR tag <> '<b>'");
        cluster.write("jobs", 0, "second", "job");
        cluster.write("jobs", 0, MARKUP, "job");
        ConsoleCluster.work(
                cluster.hire(QUEUE, "<b>worker</b>", "jobs", 3),
                3,
                record -> record.offset() == 2 ? AcknowledgeType.REJECT : AcknowledgeType.ACCEPT);
        cluster.reset("<b>hasty</b>", "jobs", 0, 3);
        cluster.admin
                .deleteRecords(Map.of(new TopicPartition("jobs", 0), RecordsToDelete.beforeOffset(1)))
                .all()
                .get();
    }

    private static void startSlowReassignment(ConsoleCluster cluster) throws Exception {
        for (int count = 0; count < 6; count++) {
            cluster.write("moving", 0, "large", "x".repeat(900_000));
        }
        cluster.configure(ConfigResource.Type.TOPIC, "moving", "leader.replication.throttled.replicas=*");
        cluster.configure(ConfigResource.Type.BROKER, "1", "leader.replication.throttled.rate=1000");
        cluster.admin
                .alterPartitionReassignments(
                        Map.of(new TopicPartition("moving", 0), Optional.of(new NewPartitionReassignment(List.of(2)))))
                .all()
                .get();
    }

    private ConsoleCluster visit(String kind, int width, String scheme) throws Exception {
        ConsoleCluster cluster = kind.equals("open") ? open : secured;
        setting = kind + "-" + width;
        this.width = width;
        browser.resize(width, HEIGHT, 1);
        browser.prefer(scheme);
        page.load(cluster.address(1, "admin"));
        page.awaitText("#trouble", "All is well.");
        return cluster;
    }

    private void see(String picture, String address, String selector, String... texts) throws Exception {
        page.show(address);
        page.awaitText(selector, texts);
        check(picture);
    }

    private void check(String picture) throws Exception {
        if (Boolean.getBoolean("screenshots")) {
            browser.screenshot(Path.of("target", "screenshots", setting + "-" + picture + ".png"));
        }
        assertThat(page.flaws()).as(picture).isEmpty();
        browser.resize(width == PHONE ? DESKTOP : PHONE, HEIGHT, 1);
        assertThat(page.flaws()).as(picture + " at the other width").isEmpty();
        browser.resize(width, HEIGHT, 1);
    }

    private static long lagOf(ConsoleCluster cluster, String queue) throws Exception {
        return cluster.admin
                .listShareGroupOffsets(Map.of(queue, new ListShareGroupOffsetsSpec()))
                .partitionsToOffsetInfo(queue)
                .get()
                .values()
                .iterator()
                .next()
                .lag()
                .orElseThrow();
    }

    private static String retentionOf(ConsoleCluster cluster, String topic) throws Exception {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return cluster.admin
                .describeConfigs(List.of(resource))
                .all()
                .get()
                .get(resource)
                .get("retention.ms")
                .value();
    }

    private static long offsetOf(ConsoleCluster cluster, String group) throws Exception {
        return cluster.admin
                .listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get()
                .values()
                .iterator()
                .next()
                .offset();
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
