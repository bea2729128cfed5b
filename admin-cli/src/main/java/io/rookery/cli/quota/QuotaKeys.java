package io.rookery.cli.quota;

import static java.util.Objects.requireNonNullElse;

import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Table;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.jspecify.annotations.Nullable;

/** The keys of quotas, and their layout. */
final class QuotaKeys {
    static final String PRODUCE = "producer_byte_rate";
    static final String FETCH = "consumer_byte_rate";
    static final String REQUEST_PERCENT = "request_percentage";

    private QuotaKeys() {}

    /** Entities that have none of these quotas, such as Kafka's addresses, are left out. */
    static Table table(Map<ClientQuotaEntity, Map<String, Double>> quotas) {
        var table = new Table("USER", "CLIENT-ID", "PRODUCE", "FETCH", "REQUEST-PERCENT");
        quotas.entrySet().stream()
                .filter(entity -> Stream.of(PRODUCE, FETCH, REQUEST_PERCENT).anyMatch(entity.getValue()::containsKey))
                .sorted(Map.Entry.comparingByKey(Comparator.comparing((ClientQuotaEntity entity) ->
                                name(entity, ClientQuotaEntity.USER).orElse(""))
                        .thenComparing(entity ->
                                name(entity, ClientQuotaEntity.CLIENT_ID).orElse(""))))
                .forEach(entity -> table.add(
                        name(entity.getKey(), ClientQuotaEntity.USER),
                        name(entity.getKey(), ClientQuotaEntity.CLIENT_ID),
                        rate(entity.getValue().get(PRODUCE)),
                        rate(entity.getValue().get(FETCH)),
                        Optional.ofNullable(entity.getValue().get(REQUEST_PERCENT))));
        return table;
    }

    private static Optional<String> name(ClientQuotaEntity entity, String type) {
        return entity.entries().containsKey(type)
                ? Optional.of(requireNonNullElse(entity.entries().get(type), "<default>"))
                : Optional.empty();
    }

    private static Optional<ByteSize> rate(@Nullable Double bytes) {
        return Optional.ofNullable(bytes).map(value -> new ByteSize(value.longValue()));
    }
}
