package io.rookery.console.view;

import static java.util.Objects.requireNonNull;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.TopicState;
import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.status.StatusReporter;
import io.rookery.console.status.SurveyScope;
import io.rookery.console.visitor.Visitor;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.MetadataResponse;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The status report, gathered with the visitor's rights. */
public final class OverviewView {
    private static final int MAX_VISITORS = 256;
    private static final long WITHHELD_MILLIS = 60_000;

    private final StatusReporter reporter;
    // Each refusal is a line in the audit log, so a refused group is asked for once a minute, not at each refresh.
    private final Map<Visitor, Set<String>> withheldGroups = new HashMap<>();
    private long forgetAtMillis = Long.MIN_VALUE;

    public OverviewView(StatusReporter reporter) {
        this.reporter = reporter;
    }

    public ConsoleRoute route() {
        return ConsoleRoute.view("overview", visit -> {
            VisitorClient client = visit.client().impatient();
            return client.describe(null).thenCompose(visible -> reporter.survey(scopeOf(client, visible)));
        });
    }

    private SurveyScope scopeOf(VisitorClient client, MetadataResponse visible) {
        ClusterSnapshot whole = client.metadata().snapshot();
        Map<String, TopicState> topics = new TreeMap<>();
        Set<String> withSettings = new HashSet<>();
        for (MetadataResponse.Topic topic : visible.topics()) {
            String name = requireNonNull(topic.name());
            whole.topic(name).ifPresent(state -> topics.put(name, state));
            if (VisitorClient.allows(topic.topicAuthorizedOperations(), AclOperation.DESCRIBE_CONFIGS)) {
                withSettings.add(name);
            }
        }
        return new SurveyScope(
                client,
                new ClusterSnapshot(whole.controllerId(), whole.brokers(), topics, Map.of()),
                VisitorClient.allows(visible.clusterAuthorizedOperations(), AclOperation.DESCRIBE),
                withSettings::contains,
                withheldFrom(client));
    }

    private Set<String> withheldFrom(VisitorClient client) {
        long now = client.context().environment().clock().monotonicMillis();
        if (now >= forgetAtMillis || withheldGroups.size() > MAX_VISITORS) {
            withheldGroups.clear();
            forgetAtMillis = now + WITHHELD_MILLIS;
        }
        return withheldGroups.computeIfAbsent(client.visitor(), visitor -> new HashSet<>());
    }
}
