package io.rookery.security.quota;

import java.util.List;

/** The parts of a quota's entity, as the wire names them. */
final class EntityTypes {
    static final String USER = "user";
    static final String CLIENT_ID = "client-id";

    static final String ADDRESS = "ip";

    static final List<String> ALL = List.of(USER, CLIENT_ID, ADDRESS);

    private EntityTypes() {}
}
