package io.rookery.protocol;

/** Whether a listener asks its clients for a certificate. */
public enum ClientCertificates {
    NONE,
    REQUESTED,
    REQUIRED
}
