package io.rookery.registry.tokens;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.Principal;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.configs.QuotaEntity;
import java.net.URLDecoder;
import java.util.List;

/**
 * What is stored of a delegation token. Its password is not: every broker derives that from the id. Times are since 1970.
 *
 * @param requester who asked for it, on the owner's behalf or as the owner
 * @param maxMillis the time beyond which no renewal goes
 */
public record DelegationToken(
        String id,
        Principal owner,
        Principal requester,
        List<Principal> renewers,
        long issueMillis,
        long expiryMillis,
        long maxMillis) {
    /** The first to have a requester, and the last that Kafka 3.9 reads. */
    private static final int VERSION = 3;

    /** The last moment at which it holds, unless it is renewed. */
    public long endMillis() {
        return Math.min(expiryMillis, maxMillis);
    }

    public boolean hasExpired(long nowMillis) {
        return endMillis() < nowMillis;
    }

    public boolean mayBeRenewedBy(Principal principal) {
        return owner.equals(principal) || renewers.contains(principal);
    }

    public DelegationToken expiringAt(long millis) {
        return new DelegationToken(id, owner, requester, renewers, issueMillis, Math.min(millis, maxMillis), maxMillis);
    }

    /** The fields are in the order in which Kafka writes them. */
    String toJson() {
        ObjectNode json = ZnodeJson.object().put("issueTimestamp", issueMillis);
        ArrayNode names = json.putArray("renewers");
        renewers.forEach(renewer -> names.add(encode(renewer)));
        return ZnodeJson.text(json.put("tokenRequester", encode(requester))
                .put("tokenId", id)
                .put("owner", encode(owner))
                .put("expiryTimestamp", expiryMillis)
                .put("maxTimestamp", maxMillis)
                .put("version", VERSION));
    }

    static DelegationToken of(Znode node) {
        return ZnodeJson.parse(node, json -> {
            int version = ZnodeJson.integer(json.required("version"));
            if (version < 1 || version > VERSION) {
                throw new IllegalArgumentException("its version is " + version);
            }
            String id = json.required("tokenId").asText();
            if (!id.equals(ZnodePaths.name(node.path()))) {
                throw new IllegalArgumentException("it holds another token's id");
            }
            return new DelegationToken(
                    id,
                    decode(json.required("owner")),
                    decode(json.required(version < VERSION ? "owner" : "tokenRequester")),
                    json.required("renewers")
                            .valueStream()
                            .map(DelegationToken::decode)
                            .toList(),
                    time(json.required("issueTimestamp")),
                    time(json.required("expiryTimestamp")),
                    time(json.required("maxTimestamp")));
        });
    }

    private static String encode(Principal principal) {
        return QuotaEntity.Name.of(principal.toString()).encoded();
    }

    private static Principal decode(JsonNode encoded) {
        String[] parts = URLDecoder.decode(encoded.asText(), UTF_8).split(":", 2);
        if (parts.length < 2) {
            throw new IllegalArgumentException(encoded + " is not a principal");
        }
        return new Principal(parts[0], parts[1]);
    }

    private static long time(JsonNode value) {
        if (!value.isIntegralNumber() || !value.canConvertToLong()) {
            throw new IllegalArgumentException(value + " is not a time");
        }
        return value.longValue();
    }
}
