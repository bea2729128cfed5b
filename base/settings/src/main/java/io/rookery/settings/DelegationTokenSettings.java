package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.secret;

import java.util.Optional;

/** Delegation tokens, with which a job logs in as the user that started it. */
public final class DelegationTokenSettings {
    public static final Setting<Optional<String>> SECRET = broker(
                    "delegation.token.secret.key",
                    secret(),
                    null,
                    "What the tokens' passwords are derived from. It must be the same on every broker. Without it, tokens are off.")
            .orElse("delegation.token.master.key");

    public static final Setting<Long> EXPIRY_MS = broker(
            "delegation.token.expiry.time.ms",
            longs(1),
            86_400_000,
            "How long a token holds before it must be renewed.");

    public static final Setting<Long> MAX_LIFETIME_MS = broker(
            "delegation.token.max.lifetime.ms",
            longs(1),
            604_800_000,
            "How long a token can be kept alive by renewals.");

    public static final Setting<Long> CHECK_INTERVAL_MS = broker(
            "delegation.token.expiry.check.interval.ms",
            longs(1),
            3_600_000,
            "How often the controller deletes the tokens that have expired.");

    public static final Setting<Integer> MAX_COUNT = broker(
            "rookery.delegation.token.max.count",
            integers(0),
            20_000,
            "No token is created while the cluster has this many. ");

    private DelegationTokenSettings() {}
}
