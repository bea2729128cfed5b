package io.rookery.simulator.run;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.CreateTopicsRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run's source, which has expiry and a short retention, and the routes from it. */
record RoutedTopics(List<TopicPartition> sources, List<Target> targets) {
    static final RoutedTopics NONE = new RoutedTopics(List.of(), List.of());
    private static final String SOURCE = "events";

    /** A route, and the topic of the same name that it writes to. */
    record Target(String name, int partitionCount, boolean onlyEurope, int delayMillis) {
        List<TopicPartition> partitions() {
            return partitionsOf(name, partitionCount);
        }
    }

    static RoutedTopics pick(SeededChoices choices) {
        var filtered = new Target("europe", choices.between(1, 2), true, 0);
        var delayed = new Target("timeouts", choices.between(1, 2), choices.oneIn(4), choices.pick(List.of(300, 1500)));
        return new RoutedTopics(
                partitionsOf(SOURCE, choices.oneIn(3) ? 2 : 1),
                choices.pick(choices.oneIn(3) ? 2 : 1, List.of(filtered, delayed)));
    }

    boolean exist() {
        return !sources.isEmpty();
    }

    List<TopicPartition> partitions() {
        return Stream.concat(sources.stream(), targets.stream().flatMap(target -> target.partitions().stream()))
                .toList();
    }

    /** The targets come first. */
    List<CreateTopicsRequest.Topic> topics() {
        List<CreateTopicsRequest.Topic> topics = new ArrayList<>();
        // Every record is past its retention as it is written, so only the routes' holds keep it.
        Map<String, String> ofSource = new TreeMap<>(Map.of("retention.ms", "1", "rookery.record.ttl.enable", "true"));
        for (Target target : targets) {
            topics.add(topic(target.name(), target.partitionCount(), Map.of("retention.ms", "-1")));
            String prefix = "rookery.route." + target.name();
            ofSource.put(prefix + ".to", target.name());
            if (target.onlyEurope()) {
                ofSource.put(prefix + ".where", "region = 'eu'");
            }
            if (target.delayMillis() > 0) {
                ofSource.put(prefix + ".delay.ms", String.valueOf(target.delayMillis()));
            }
        }
        if (exist()) {
            topics.add(topic(SOURCE, sources.size(), ofSource));
        }
        return topics;
    }

    private static CreateTopicsRequest.Topic topic(String name, int partitions, Map<String, String> settings) {
        return CreateTopicsRequest.Topic.builder()
                .name(name)
                .numPartitions(partitions)
                .replicationFactor((short) Operator.REPLICAS)
                .configs(settings.entrySet().stream()
                        .map(setting -> new CreateTopicsRequest.Config(setting.getKey(), setting.getValue()))
                        .toList())
                .build();
    }

    private static List<TopicPartition> partitionsOf(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
    }
}
