package io.rookery.it.console;

import static io.rookery.it.harness.Patience.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.it.harness.Browser;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Programs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Makes the manual's pictures of the console from a cluster with a shop's traffic. It runs only when it is named. */
class ConsoleScreenshots {
    private static final Path MANUAL = Path.of("..", "docs", "operate");
    private static final List<String> REGIONS = List.of("eu", "us", "apac");
    private static final List<String> ITEMS = List.of("kettle", "lamp", "teapot", "blanket", "notebook");
    private static final int TICKS = 80;
    private static final long TICK_MILLIS = 200;

    private final Random random = new Random(1);
    private int orders = 4000;

    @Test
    void takeThem(@TempDir Path folder) throws Exception {
        try (var children = new Children(folder);
                var browser = new Browser(Programs.require("chromium"), children, folder.resolve("profile"));
                var cluster = new ConsoleCluster(folder.resolve("cluster"), false, "write", "write", "write")) {
            var spread = List.of(List.of(1, 2, 3), List.of(2, 3, 1), List.of(3, 1, 2));
            for (String topic : List.of("orders", "page-views", "payments", "refunds")) {
                cluster.create(topic, spread);
            }
            shop(cluster, 0);
            var page = new ConsolePage(browser);
            browser.resize(1280, 800, 2);
            browser.prefer("light");
            page.load(cluster.address(1, ""));
            for (int tick = 1; tick <= TICKS; tick++) {
                shop(cluster, tick);
                // The plots show real time.
                Thread.sleep(TICK_MILLIS);
            }
            page.awaitText("main", "All is well.", "search-index");
            browser.screenshot(MANUAL.resolve("console-overview.png"));

            page.show("topics", "orders");
            page.click(".records tr:nth-child(2) .opener", "");
            page.awaitText(".record", "region");
            browser.screenshot(MANUAL.resolve("console-records.png"));
        }
    }

    @Test
    void takeThoseOfATraceAnAuditAndAQueue(@TempDir Path folder) throws Exception {
        try (var children = new Children(folder);
                var browser = new Browser(Programs.require("chromium"), children, folder.resolve("profile"));
                var cluster = new ConsoleCluster(folder.resolve("cluster"), false, "write")) {
            var page = new ConsolePage(browser);
            browser.resize(1280, 800, 2);
            browser.prefer("light");
            page.load(cluster.address(1, ""));
            sell(cluster);

            page.show("topics", "orders", "audit?since=1h");
            page.awaitText("main", "skipped", "removed, unread", "Which records");
            browser.resize(1280, 830, 2);
            browser.screenshot(MANUAL.resolve("console-audit.png"));

            page.show("groups", "emails");
            page.awaitText("#jobs", "orders-0");
            browser.resize(1280, 730, 2);
            browser.screenshot(MANUAL.resolve("console-queue.png"));

            page.show("topics", "orders", "records", "0", "100");
            page.awaitText("#trace", "In 3 topics");
            browser.resize(1280, 780, 2);
            browser.evaluate("document.querySelector('#trace').scrollIntoView(); scrollBy(0, -14)");
            browser.screenshot(MANUAL.resolve("console-trace.png"));
        }
    }

    /** The order at offset 100 of partition 0 is billed, shipped after a delay, and fails twice in the queue. */
    private void sell(ConsoleCluster cluster) throws Exception {
        cluster.create("orders", List.of(List.of(1), List.of(1), List.of(1)));
        cluster.create("to-ship", List.of(List.of(1)));
        cluster.createQueue("emails", "orders");
        cluster.configure(ConfigResource.Type.GROUP, "emails", "rookery.share.retry.backoff.ms=1500");
        cluster.configure(
                ConfigResource.Type.TOPIC,
                "orders",
                "rookery.route.ship.to=to-ship",
                "rookery.route.ship.delay.ms=2000");
        var worker = cluster.hire("emails", "mailer-1", "orders", 50);
        try (var checkout = cluster.producer(Map.of("client.id", "checkout"))) {
            order(checkout, 0, 100);
            ConsoleCluster.work(worker, 100, record -> AcknowledgeType.ACCEPT);
            cluster.commit("archive", "orders", 0, 20);
            cluster.commit("search-index", "orders", 0, 80);
            order(checkout, 0, 40);
            cluster.consume("billing", "orders", 0);
            ConsoleCluster.work(
                    worker,
                    41,
                    record -> record.offset() != 100
                            ? AcknowledgeType.ACCEPT
                            : record.deliveryCount().orElseThrow() == 1
                                    ? AcknowledgeType.RELEASE
                                    : AcknowledgeType.REJECT);
            cluster.reset("search-index", "orders", 0, 140);
            // The timeline shows real time, and the route has to deliver.
            Thread.sleep(1000);
            cluster.consume("shipping", "to-ship", 0);
            cluster.admin
                    .deleteRecords(Map.of(new TopicPartition("orders", 0), RecordsToDelete.beforeOffset(45)))
                    .all()
                    .get();
            order(checkout, 1, 310);
            order(checkout, 2, 180);
        }
        cluster.configure(ConfigResource.Type.GROUP, "emails", "rookery.share.retry.backoff.ms=60000");
        ConsoleCluster.work(
                worker, 150, record -> record.offset() % 3 == 0 ? AcknowledgeType.RELEASE : AcknowledgeType.ACCEPT);
        waitFor("jobs to hold")
                .pollInSameThread()
                .until(() -> !worker.poll(Duration.ofMillis(100)).isEmpty());
    }

    private void order(KafkaProducer<byte[], byte[]> checkout, int partition, int count) {
        for (int index = 0; index < count; index++) {
            checkout.send(new ProducerRecord<>(
                    "orders", partition, utf8("order-" + ++orders), utf8("{\"item\":\"%s\"}".formatted(pick(ITEMS)))));
        }
        checkout.flush();
    }

    private void shop(ConsoleCluster cluster, int tick) {
        for (int views = 0; views < 240 + 120 * Math.sin(tick / 12.0); views++) {
            cluster.producer.send(new ProducerRecord<>("page-views", views % 3, null, utf8("/items/" + pick(ITEMS))));
        }
        for (int count = 0; count < 30; count++) {
            String key = "order-" + ++orders;
            String region = pick(REGIONS);
            var order = new ProducerRecord<>(
                    "orders",
                    orders % 3,
                    utf8(key),
                    utf8("{\"item\":\"%s\",\"quantity\":%d,\"amount\":%d.90,\"region\":\"%s\",\"paid\":%s}"
                            .formatted(
                                    pick(ITEMS),
                                    1 + random.nextInt(4),
                                    9 + random.nextInt(190),
                                    region,
                                    count % 3 > 0)));
            order.headers().add("region", utf8(region)).add("source", utf8("checkout"));
            cluster.producer.send(order);
            if (count % 3 > 0) {
                cluster.producer.send(new ProducerRecord<>("payments", 0, utf8(key), utf8("paid")));
            }
        }
        if (tick % 5 == 0) {
            cluster.commit("search-index", "page-views", 0, 60L * tick);
            cluster.commit("billing", "orders", 0, 10L * tick);
            cluster.commit("fraud-check", "payments", 0, 19L * tick);
        }
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
