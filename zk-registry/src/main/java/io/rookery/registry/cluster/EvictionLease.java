package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodePaths;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * A broker's consent to be evicted: an ephemeral node that is made and deleted together with one registration. ZooKeeper
 * cannot tell a registration from its successor in a delete, but it can tell their leases, whose names never recur.
 */
public record EvictionLease(int brokerId, String token) {
    private static final String FIELD = "lease";
    private static final String NOTICE_FIELD = "noticeMs";

    static EvictionLease random(int brokerId, RandomGenerator random) {
        return new EvictionLease(brokerId, Long.toHexString(random.nextLong()));
    }

    /** Empty for a Kafka broker, and for one that has fast failover turned off. */
    static Optional<EvictionLease> of(Znode registration) {
        return ZnodeJson.parse(
                registration,
                json -> named(json.path(RookeryInfo.FIELD).path(FIELD).asText()));
    }

    /** How long a challenge of this registration must stay open; 0 if it does not say. */
    static long noticeMillisOf(Znode registration) {
        return ZnodeJson.parse(
                registration,
                json -> json.path(RookeryInfo.FIELD).path(NOTICE_FIELD).asLong());
    }

    static Optional<EvictionLease> named(String name) {
        int dash = name.indexOf('-');
        return name.matches("\\d{1,10}-\\p{XDigit}+")
                ? Optional.of(new EvictionLease(Integer.parseInt(name.substring(0, dash)), name.substring(dash + 1)))
                : Optional.empty();
    }

    void addTo(ObjectNode registration, long noticeMillis) {
        registration.withObjectProperty(RookeryInfo.FIELD).put(FIELD, name()).put(NOTICE_FIELD, noticeMillis);
    }

    String path() {
        return ZnodePaths.LEASES + "/" + name();
    }

    private String name() {
        return brokerId + "-" + token;
    }
}
