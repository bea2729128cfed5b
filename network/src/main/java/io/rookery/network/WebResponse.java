package io.rookery.network;

/** What a {@link WebClient} got back. */
public record WebResponse(int status, String body) {
    public boolean isSuccess() {
        return status / 100 == 2;
    }

    /** The body may hold a token. */
    @Override
    public String toString() {
        return "status " + status;
    }
}
