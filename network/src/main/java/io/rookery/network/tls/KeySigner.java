package io.rookery.network.tls;

import io.netty.handler.ssl.OpenSslPrivateKeyMethod;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.Map;
import javax.net.ssl.SSLEngine;

/**
 * Does BoringSSL's work with the private key. BoringSSL's own would be done inside the handshake, on the loop; this is
 * handed out as a task.
 */
record KeySigner(TlsKeys.Key key) implements OpenSslPrivateKeyMethod {
    private static final Map<Integer, String> SIGNATURES = Map.of(
            SSL_SIGN_RSA_PKCS1_SHA1, "SHA1withRSA",
            SSL_SIGN_RSA_PKCS1_SHA256, "SHA256withRSA",
            SSL_SIGN_RSA_PKCS1_SHA384, "SHA384withRSA",
            SSL_SIGN_RSA_PKCS1_SHA512, "SHA512withRSA",
            SSL_SIGN_ECDSA_SHA1, "SHA1withECDSA",
            SSL_SIGN_ECDSA_SECP256R1_SHA256, "SHA256withECDSA",
            SSL_SIGN_ECDSA_SECP384R1_SHA384, "SHA384withECDSA",
            SSL_SIGN_ECDSA_SECP521R1_SHA512, "SHA512withECDSA");
    private static final Map<Integer, Integer> PSS_HASH_BITS = Map.of(
            SSL_SIGN_RSA_PSS_RSAE_SHA256, 256, SSL_SIGN_RSA_PSS_RSAE_SHA384, 384, SSL_SIGN_RSA_PSS_RSAE_SHA512, 512);

    @Override
    public byte[] sign(SSLEngine engine, int scheme, byte[] input) throws GeneralSecurityException {
        Signature signature = signature(scheme);
        signature.initSign(key.secret());
        signature.update(input);
        return signature.sign();
    }

    @Override
    public byte[] decrypt(SSLEngine engine, byte[] input) throws GeneralSecurityException {
        throw new GeneralSecurityException("RSA key exchange is not offered");
    }

    private static Signature signature(int scheme) throws GeneralSecurityException {
        Integer bits = PSS_HASH_BITS.get(scheme);
        if (bits == null) {
            return Signature.getInstance(SIGNATURES.getOrDefault(scheme, "scheme " + scheme));
        }
        String hash = "SHA-" + bits;
        Signature signature = Signature.getInstance("RSASSA-PSS");
        signature.setParameter(new PSSParameterSpec(
                hash, "MGF1", new MGF1ParameterSpec(hash), bits / Byte.SIZE, PSSParameterSpec.TRAILER_FIELD_BC));
        return signature;
    }
}
