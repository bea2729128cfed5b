package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a broker says of itself when it registers.
 *
 * @param rookery empty for a Kafka broker
 */
public record BrokerInfo(int id, List<Endpoint> endpoints, Optional<String> rack, Optional<RookeryInfo> rookery) {
    private static final Pattern ENDPOINT = Pattern.compile("(.+)://\\[?(.*?)]?:(-?\\d+)");

    public Optional<Endpoint> endpoint(String listener) {
        return endpoints.stream()
                .filter(endpoint -> endpoint.listener().equalsIgnoreCase(listener))
                .findFirst();
    }

    BrokerInfo with(List<Endpoint> advertised) {
        return new BrokerInfo(id, advertised, rack, rookery);
    }

    /** As it stands once the broker has been registered with this epoch. */
    BrokerInfo at(long epoch) {
        return new BrokerInfo(id, endpoints, rack, rookery.map(info -> info.at(epoch)));
    }

    String toJson(long nowMillis, Optional<EvictionLease> lease, long noticeMillis) {
        Optional<Address> plain = endpoints.stream()
                .filter(endpoint -> endpoint.protocol() == SecurityProtocol.PLAINTEXT)
                .map(Endpoint::address)
                .findFirst();
        ObjectNode json = ZnodeJson.versioned(5)
                .put("host", plain.map(Address::host).orElse(null))
                .put("port", plain.map(Address::port).orElse(-1))
                .put("jmx_port", -1)
                .put("timestamp", Long.toString(nowMillis));
        ArrayNode addresses = json.putArray("endpoints");
        ObjectNode protocols = json.putObject("listener_security_protocol_map");
        for (Endpoint endpoint : endpoints) {
            addresses.add(endpoint.toString());
            protocols.put(endpoint.listener(), endpoint.protocol().name());
        }
        json.putObject("features");
        rack.ifPresent(name -> json.put("rack", name));
        rookery.ifPresent(info -> info.addTo(json));
        lease.ifPresent(held -> held.addTo(json, noticeMillis));
        return ZnodeJson.text(json);
    }

    static BrokerInfo of(Znode node) {
        String name = node.path().substring(node.path().lastIndexOf('/') + 1);
        return ZnodeJson.parse(
                node,
                json -> new BrokerInfo(
                        Integer.parseInt(name),
                        readEndpoints(json),
                        Optional.ofNullable(json.path("rack").textValue()),
                        RookeryInfo.of(json)));
    }

    /** Version 1 has only a host and a port. Before version 4, a listener is named after its protocol. */
    private static List<Endpoint> readEndpoints(JsonNode json) {
        Stream<String> texts = json.has("endpoints")
                ? json.get("endpoints").valueStream().map(JsonNode::asText)
                : Stream.of("PLAINTEXT://" + json.required("host").asText() + ":" + json.required("port"));
        return texts.map(text -> parseEndpoint(text, json.path("listener_security_protocol_map")))
                .toList();
    }

    private static Endpoint parseEndpoint(String text, JsonNode protocols) {
        Matcher parts = ENDPOINT.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not of the form NAME://host:port");
        }
        return new Endpoint(
                parts.group(1),
                new Address(parts.group(2), Integer.parseInt(parts.group(3))),
                SecurityProtocol.valueOf(protocols.path(parts.group(1)).asText(parts.group(1))));
    }
}
