package io.rookery.telemetry;

import io.rookery.api.route.Caller;
import io.rookery.api.route.ClientSoftware;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Uuid;
import java.util.List;

/** A client instance, with what a subscription can match. */
record TelemetryClient(Uuid instanceId, String clientId, ClientSoftware software, String address, Principal principal) {
    static final List<String> PROPERTIES = List.of(
            "client_instance_id",
            "client_id",
            "client_software_name",
            "client_software_version",
            "client_source_address");

    static TelemetryClient of(Caller caller, Uuid instanceId) {
        return new TelemetryClient(
                instanceId,
                caller.clientId(),
                ClientSoftware.of(caller.connection()),
                caller.host(),
                caller.principal());
    }

    String property(String name) {
        return List.of(instanceId.toString(), clientId, software.name(), software.version(), address)
                .get(PROPERTIES.indexOf(name));
    }
}
