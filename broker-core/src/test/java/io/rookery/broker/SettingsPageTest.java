package io.rookery.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.settings.SettingsTables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Writes the manual's reference page from the declarations, and fails while the committed page differs. */
class SettingsPageTest {
    private static final Path PAGE = Path.of("../docs/reference/settings.md");
    private static final String INTRODUCTION = """
            # Settings

            <!-- SettingsPageTest generates this page from the declarations in io.rookery.settings and in the features. -->

            A broker reads Kafka's `server.properties`, in UTF-8; `--override key=value` wins over the file. Names and defaults are
            Kafka 3.9's, or 4.4's for what is newer, but for the defaults marked *unlike Kafka*. Rookery's own settings start with `rookery.`. Only `zookeeper.connect` must be set.

            | The file has | The broker |
            |---|---|
            | A wrong value | Does not start, and names the key, the value and what is allowed |
            | A wrong value or a refused key that nothing uses, such as an `ssl.` key without a TLS listener | Warns, and ignores it |
            | A misspelt key | Warns, and names the nearest key |
            | A Kafka setting that is not on this page, or is marked *no effect* | Warns, and ignores it |
            | An unknown `ssl.`, `sasl.` or `zookeeper.ssl.` key without which a link could be weaker, a [plug-in](../operate/plugins.md) that cannot be loaded (except a metrics reporter), KRaft, or tiered storage without `rookery.remote.url` | Does not start, unless the value is empty, `false` or Kafka's default |

            A topic can override each setting in the *Topic key* column, and [a group](../applications/consuming.md#a-groups-own-settings) each in the *Group key* column. Where a row has several broker keys, the first one that
            is set counts, and the default and the allowed values are those of the row's first key.

            ## Changing settings while the cluster runs

            Every topic key and group key can change at any time, and so can each broker key in **bold**, for one broker or for the whole cluster.
            The [listeners and their `ssl.` and `sasl.` keys](../secure/authentication.md#changing-listeners) are set for one broker only. Any other broker key is refused. Changes are stored in ZooKeeper, as Kafka stores them, and outlast a restart.

            ```sh
            kafka-configs.sh --bootstrap-server localhost:9092 --alter --topic orders --add-config retention.ms=86400000
            kafka-configs.sh --bootstrap-server localhost:9092 --alter --broker-defaults --add-config min.insync.replicas=2
            kafka-configs.sh --bootstrap-server localhost:9092 --alter --broker-logger 1 --add-config io.rookery=DEBUG
            ```

            - A topic's value wins over its broker's stored one, that over the cluster's, and that over the file.
            - Every broker describes a change as soon as it is confirmed, and acts on it a moment later.
            - A key store or trust store is changed for one listener of one broker: see [Security](../secure/authentication.md#replacing-certificates).
            - An append to a list, or a subtraction, starts from the value that is inherited if none is stored.
            - A number of threads or fetchers can at most double or halve in one step. A change to the cleaner's settings restarts the compaction under way.
            - A stored key that Rookery passes over, such as one left by Kafka, is listed without its value, and can be deleted.
            - A value is checked as Kafka 3.9 checks it, and stored in a spelling that Kafka reads. A starting broker respells older ones.
            - A stored value that cannot be read is logged, and listed by `rookery takeover check`. If it is a cleanup policy, a retention limit or a compaction lag, it removes no records until it is set again; any other is passed over.
            - Kafka does not start while `max.connections.per.ip.overrides` names a host that does not resolve. Rookery only warns.
            - Log levels are not stored, and last until the process ends. They can be changed in a broker that the `rookery` command runs.
            """;

    @Test
    void thePageIsCurrent() throws IOException {
        String page = INTRODUCTION + SettingsTables.all();
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(PAGE, page);
        }

        assertThat(PAGE)
                .as("docs/reference/settings.md; to rewrite it, run this test with -Dregenerate=true")
                .usingCharset(StandardCharsets.UTF_8)
                .hasContent(page);
    }
}
