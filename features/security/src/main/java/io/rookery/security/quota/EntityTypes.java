package io.rookery.security.quota;

/** The parts of a quota's entity, as the wire names them. */
final class EntityTypes {
    static final String USER = "user";
    static final String CLIENT_ID = "client-id";
    /** Kafka limits how fast an address connects. */
    static final String ADDRESS = "ip";

    private EntityTypes() {}
}
