package io.rookery.network;

/** How a connection has shown whom it acts for. */
public enum LoginKind {
    /** It has neither logged in nor shown a certificate. */
    NONE,
    OWN_CREDENTIALS,
    DELEGATION_TOKEN
}
