package io.rookery.it.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.it.harness.Browser;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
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
