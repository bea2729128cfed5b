package io.rookery.console.http;

import io.rookery.console.route.ConsoleMode;
import io.rookery.network.http.AllowedHosts;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler.Page;
import java.util.Optional;

/**
 * Keeps other sites from using a visitor's browser. A browser reaches loopback and private networks, and it sends a
 * password or a certificate that it has once been given with every request, whichever page has made it.
 */
final class CrossSiteCheck {
    /** A page of another origin can send this header only with a consent that this listener never gives. */
    static final String OWN_PAGE_HEADER = "x-requested-with";

    private static final Optional<Page> FOREIGN =
            Optional.of(Page.text(403, "Another site has made this request. Open this broker's page itself."));

    private CrossSiteCheck() {}

    /** Empty if the request may go on. */
    static Optional<Page> refusal(HttpCall call, HttpPolicy policy) {
        boolean isApi = call.path().startsWith(ConsoleApi.PREFIX);
        if (isFromAnotherOrigin(call) && (isApi || !followsLink(call))) {
            return FOREIGN;
        }
        if (policy.console() != ConsoleMode.STATUS
                && call.path().startsWith("/page/")
                && !namesThisBroker(call, policy)) {
            return Optional.of(Page.text(403, AllowedHosts.REFUSAL));
        }
        // Over plain HTTP, a browser says nothing of where a GET comes from, except to loopback.
        if (isApi && call.header(OWN_PAGE_HEADER).isEmpty()) {
            return Optional.of(Page.text(403, "This route is for the console's page, which sends X-Requested-With."));
        }
        if (isApi
                && call.method().equals(HttpCall.POST)
                && !call.header("content-type").orElse("").matches("(?i)application/json\\s*(;.*)?")) {
            return Optional.of(Page.text(415, "Send application/json."));
        }
        return Optional.empty();
    }

    // The browser's own verdict comes first, since it also holds behind a proxy that changes the Host header.
    private static boolean isFromAnotherOrigin(HttpCall call) {
        return call.header("sec-fetch-site")
                .map(site -> !site.equals("same-origin") && !site.equals("none"))
                .or(() -> call.header("origin")
                        .map(origin -> !origin.replaceFirst("^https?://", "")
                                .equalsIgnoreCase(call.header("host").orElse(""))))
                .orElse(false);
    }

    private static boolean followsLink(HttpCall call) {
        return call.method().equals(HttpCall.GET)
                && call.header("sec-fetch-dest").equals(Optional.of("document"));
    }

    /**
     * A site that points a name of its own at this broker has the same origin, by the browser's rules. With TLS the
     * certificate gives it away.
     */
    private static boolean namesThisBroker(HttpCall call, HttpPolicy policy) {
        String host = call.header("host").orElse("localhost");
        return call.encrypted() || AllowedHosts.isAddress(host) || new AllowedHosts(policy.hosts()).test(host);
    }
}
