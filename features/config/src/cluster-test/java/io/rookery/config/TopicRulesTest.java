package io.rookery.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.TopicChange;
import io.rookery.protocol.message.Api;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SampleTopicRule;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopicRulesTest {
    private static final String NOTE = "rookery.sample.eu.note";

    private final SimulatedCluster cluster = new SimulatedCluster(2).start(1);
    private final ConfigClient configs = new ConfigClient(cluster);
    private final BrokerContext context = cluster.metrics(1).context();
    private final SampleTopicRule rule = new SampleTopicRule();

    @BeforeEach
    void createTheTopic() {
        cluster.newClient().create("orders", List.of(1));
    }

    @Test
    void nothingIsStoredBeforeTheRuleHasAnsweredAndItSeesWhatCameBetween() {
        rule.work = new CompletableFuture<>();
        CompletionStage<Void> change = set(NOTE, false);
        cluster.simulation.runFor(100);
        assertThat(stored()).isEmpty();

        configs.alter(1, "edit topic orders set:retention.ms=5");
        rule.work.complete(null);
        cluster.simulation.resultOf(change);

        assertThat(stored()).isEqualTo(Map.of(NOTE, "1", "rookery.sample.eu.start", "42", "retention.ms", "5"));
        assertThat(rule.asked)
                .map(asked -> asked.before().orElseThrow().overrides())
                .containsExactly(Map.of(), Map.of("retention.ms", "5"));
    }

    @Test
    void theBrokersOwnValuesAreReadOnlyAndOutlastAReplacement() {
        cluster.simulation.resultOf(set(NOTE, false));

        configs.alter(1, "replace topic orders " + NOTE + "=1");

        assertThat(configs.call(1, "describe topic orders rookery.sample.eu.start"))
                .contains("=42 TOPIC read-only");
    }

    @Test
    void aRuleHearsThatNothingWillBeStoredAndNothingOfOtherTopics() {
        cluster.simulation.resultOf(set("flush.ms", false));
        cluster.simulation.resultOf(set(NOTE, true));

        assertThat(rule.asked).map(TopicChange::validateOnly).containsExactly(true);
        assertThat(stored()).containsOnlyKeys("flush.ms");
    }

    private CompletionStage<Void> set(String key, boolean validateOnly) {
        return new TopicResource("orders", context.settings(), context.registry(), context.metadata(), rule.on(context))
                .alter(
                        SampleTopicRule.caller(Api.INCREMENTAL_ALTER_CONFIGS),
                        new ConfigChange(List.of(new ConfigEdit(ConfigEdit.Kind.SET, key, "1")), false, validateOnly));
    }

    private Map<String, String> stored() {
        return cluster.simulation
                .resultOf(context.readTopicSettings("orders"))
                .orElseThrow()
                .overrides();
    }
}
