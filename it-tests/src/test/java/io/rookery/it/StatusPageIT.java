package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Browser;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.Programs;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class StatusPageIT {
    private static final String GROUP = "<script>document.title='taken'</script><img src=x>";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private Browser browser;

    @Test
    void thePageFollowsTheClusterWithoutAReload() throws Exception {
        String chromium = Programs.require("chromium", "chromium-browser", "google-chrome");
        try (var cluster = new ProcessCluster(folder);
                var children = new Children(folder);
                var opened = new Browser(chromium, children, folder.resolve("profile"))) {
            browser = opened;
            cluster.start();
            cluster.createTopic("orders");
            fallBehindBySeven(cluster);
            browser.open("http://" + Ports.HOST + ":" + cluster.httpPort(1) + "/");

            awaitText("trouble", "All is well.");
            awaitText("groups", GROUP + " Empty 7");
            click("group:" + GROUP);
            awaitText("groups", "orders 7");
            assertThat(browser.evaluate("document.title + document.querySelectorAll('main script, main img').length"))
                    .isEqualTo("Rookery0");

            cluster.kill(3);
            awaitText("trouble", "Broker 3 is down.");
            awaitText("trouble", "4 partitions under-replicated");
            awaitText("brokers", "2 of 3 up");
            click("topic:orders");
            var third = cluster.partitions("orders").get(2);
            awaitText(
                    "topics",
                    "2 under-replicated %d 3, 1, 2 %d, %d"
                            .formatted(
                                    third.leader().id(),
                                    third.isr().get(0).id(),
                                    third.isr().get(1).id()));

            tenThousandPartitionsDrawFewRows();
            assertThat(browser.complaints()).isEmpty();

            cluster.kill(1);
            awaitText("trouble", "This broker does not answer.");
        }
    }

    private static void fallBehindBySeven(ProcessCluster cluster) throws Exception {
        try (var producer = new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", cluster.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer())) {
            for (int count = 0; count < 10; count++) {
                producer.send(new ProducerRecord<>("orders", 1, "key", "value")).get();
            }
        }
        var offsets = Map.of(new TopicPartition("orders", 1), new OffsetAndMetadata(3));
        cluster.waitFor("a commit")
                .untilAsserted(() -> cluster.admin()
                        .alterConsumerGroupOffsets(GROUP, offsets)
                        .all()
                        .get());
    }

    // The real report with more topics in it: making them for real would take most of the test's time.
    private void tenThousandPartitionsDrawFewRows() throws Exception {
        browser.evaluate("""
                window.realFetch = fetch;
                window.fetch = async (...request) => {
                  const report = await (await realFetch(...request)).json();
                  const orders = report.topics.find(topic => topic.name === 'orders');
                  const many = Array.from({ length: 5000 }, (_, index) => ({ ...orders.partitions[0], index }));
                  report.topics = [{ ...orders, partitions: many }, ...many.map(one => ({ name: `t${one.index}`, end: 0, partitions: [one] }))];
                  return Response.json(report);
                };
                """);
        awaitText("topics", "10,000 partitions");
        assertThat(Integer.parseInt(browser.evaluate("document.querySelectorAll('tr').length")))
                .isLessThan(100);
        browser.evaluate(
                "filter.value = 'T4999'; filter.dispatchEvent(new Event('input')); window.kept = topics.innerText");
        assertThat(browser.evaluate("kept")).contains("t4999").doesNotContain("orders");
    }

    private void click(String key) throws Exception {
        browser.evaluate("[...document.querySelectorAll('button')].find(each => each.dataset.key === `%s`).click()"
                .formatted(key));
    }

    private void awaitText(String id, String text) {
        Patience.waitFor(text)
                .untilAsserted(
                        () -> assertThat(browser.evaluate("document.getElementById('%s')?.innerText".formatted(id))
                                        .replaceAll("\\s+", " "))
                                .contains(text));
    }
}
