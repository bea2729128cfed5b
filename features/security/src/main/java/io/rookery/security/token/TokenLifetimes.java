package io.rookery.security.token;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.registry.tokens.DelegationToken;
import java.util.List;
import java.util.Optional;

/**
 * The rules for when a delegation token ends, and for who may change that. A refusal is an {@link ApiException}.
 *
 * @param periodMillis how long a token holds after it is issued, and after a renewal that names no period
 */
record TokenLifetimes(long periodMillis, long maxLifetimeMillis) {
    /** A wanted lifetime of 0 or less is the longest. */
    DelegationToken issue(
            String id,
            Principal owner,
            Principal requester,
            List<Principal> renewers,
            long wantedMillis,
            long nowMillis) {
        long end = later(nowMillis, wantedMillis <= 0 ? maxLifetimeMillis : Math.min(wantedMillis, maxLifetimeMillis));
        return new DelegationToken(
                id, owner, requester, renewers, nowMillis, Math.min(end, later(nowMillis, periodMillis)), end);
    }

    DelegationToken renew(DelegationToken token, Principal sender, long wantedMillis, long nowMillis) {
        requireRenewer(token, sender);
        if (token.hasExpired(nowMillis)) {
            throw new ApiException(ErrorCode.DELEGATION_TOKEN_EXPIRED, "The token has expired. Create another.");
        }
        return token.expiringAt(later(nowMillis, wantedMillis < 0 ? periodMillis : wantedMillis));
    }

    /** Empty if the token is to be deleted, which a negative period asks for. */
    Optional<DelegationToken> expire(DelegationToken token, Principal sender, long afterMillis, long nowMillis) {
        requireRenewer(token, sender);
        return afterMillis < 0 ? Optional.empty() : Optional.of(renew(token, sender, afterMillis, nowMillis));
    }

    private static void requireRenewer(DelegationToken token, Principal sender) {
        if (!token.mayBeRenewedBy(sender)) {
            throw new ApiException(
                    ErrorCode.DELEGATION_TOKEN_OWNER_MISMATCH, "Only a token's owner and its renewers may change it.");
        }
    }

    private static long later(long nowMillis, long byMillis) {
        return byMillis > Long.MAX_VALUE - nowMillis ? Long.MAX_VALUE : nowMillis + byMillis;
    }
}
