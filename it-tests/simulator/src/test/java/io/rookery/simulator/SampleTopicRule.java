package io.rookery.simulator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.TopicChange;
import io.rookery.api.config.TopicRule;
import io.rookery.api.config.TopicRules;
import io.rookery.api.route.Caller;
import io.rookery.network.RequestContext;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.RequestHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Notes what it is asked, answers when the test lets it, and refuses whatever is done to the topic "guarded". */
public final class SampleTopicRule implements TopicRule {
    public final List<TopicChange> asked = new ArrayList<>();
    public CompletableFuture<Void> work = completedFuture(null);

    public static Caller caller(Api api) {
        var header = new RequestHeader(api, api.maxVersion(), 0, "test");
        return new Caller(new RequestContext(null, Principal.ANONYMOUS, header, 0, 0, 0, null), null, null, null);
    }

    public TopicRules on(BrokerContext broker) {
        return new TopicRules(
                List.of(this), broker.features(), broker.scheduler().workers());
    }

    @Override
    public boolean concerns(Map<String, String> overrides) {
        return overrides.keySet().stream()
                .anyMatch(key -> SampleFeatureSettings.NOTE.memberIn(key).isPresent());
    }

    @Override
    public CompletionStage<List<ConfigEdit>> checkSettings(TopicChange change) {
        asked.add(change);
        refuseGuarded(change.topic());
        return work.thenApply(done -> change.after().members(SampleFeatureSettings.NOTE).keySet().stream()
                .filter(name -> change.changes(SampleFeatureSettings.NOTE.keyOf(name)))
                .map(name -> new ConfigEdit(ConfigEdit.Kind.SET, SampleFeatureSettings.START.keyOf(name), "42"))
                .toList());
    }

    @Override
    public CompletionStage<?> checkDeleteTopic(Caller caller, String topic) {
        refuseGuarded(topic);
        return work;
    }

    @Override
    public CompletionStage<?> checkDeleteRecords(Caller caller, TopicPartition partition, long offset) {
        return checkDeleteTopic(caller, partition.topic());
    }

    private static void refuseGuarded(String topic) {
        if (topic.equals("guarded")) {
            throw new ApiException(ErrorCode.POLICY_VIOLATION, "It is guarded.");
        }
    }
}
