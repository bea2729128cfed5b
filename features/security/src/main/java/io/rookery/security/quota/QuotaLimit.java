package io.rookery.security.quota;

/** A quota as it holds for one client. Clients with equal accounts share it. */
record QuotaLimit(Account account, double perSecond) {
    /** The user or the client id is empty if the quota does not tell them apart. */
    record Account(String key, String user, String clientId) {}
}
