package io.rookery.network.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.UnrecoverableKeyException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Reads PEM text into key stores. Line ends do not matter, since a properties file turns them into spaces. */
public final class Pem {
    private static final Pattern BLOCK =
            Pattern.compile("-+BEGIN\\s*(?<label>[A-Z0-9 ]+)-+(?<body>.*?)-+END", Pattern.DOTALL);
    private static final List<String> PBES2 = List.of("PBES2", "1.2.840.113549.1.5.13");
    private static final Map<String, String> SIGNATURES = Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

    private record Block(String label, String body) {
        byte[] bytes() throws GeneralSecurityException {
            try {
                return Base64.getMimeDecoder().decode(body);
            } catch (IllegalArgumentException malformed) {
                throw new GeneralSecurityException("its " + label + " block is not Base64");
            }
        }
    }

    private Pem() {}

    public static KeyStore trustStore(String certificates) throws GeneralSecurityException, IOException {
        KeyStore store = emptyStore();
        for (X509Certificate certificate : certificates(certificates)) {
            store.setCertificateEntry(String.valueOf(store.size()), certificate);
        }
        return store;
    }

    /** The password opens the key if that is encrypted, and protects it in the store. The two texts may be the same. */
    public static KeyStore keyStore(String key, String chain, String password)
            throws GeneralSecurityException, IOException {
        List<X509Certificate> certificates = certificates(chain);
        PublicKey publicKey = certificates.get(0).getPublicKey();
        PrivateKey privateKey =
                KeyFactory.getInstance(publicKey.getAlgorithm()).generatePrivate(keySpec(key, password));
        requirePair(privateKey, publicKey);
        KeyStore store = emptyStore();
        store.setKeyEntry("key", privateKey, password.toCharArray(), certificates.toArray(X509Certificate[]::new));
        return store;
    }

    private static List<X509Certificate> certificates(String text) throws GeneralSecurityException {
        CertificateFactory factory = CertificateFactory.getInstance("X.509");
        List<X509Certificate> certificates = new ArrayList<>();
        for (Block block : blocks(text, "CERTIFICATE")) {
            certificates.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block.bytes())));
        }
        return certificates;
    }

    private static PKCS8EncodedKeySpec keySpec(String text, String password)
            throws GeneralSecurityException, IOException {
        Block block = blocks(text, "PRIVATE KEY").get(0);
        return switch (block.label()) {
            case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(block.bytes());
            case "ENCRYPTED PRIVATE KEY" -> decrypt(new EncryptedPrivateKeyInfo(block.bytes()), password);
            default ->
                throw new GeneralSecurityException("its key is not PKCS #8. Convert it with 'openssl pkcs8 -topk8'");
        };
    }

    private static PKCS8EncodedKeySpec decrypt(EncryptedPrivateKeyInfo encrypted, String password)
            throws GeneralSecurityException {
        // Java 17 tells the cipher of OpenSSL's usual scheme only through its parameters.
        String algorithm = PBES2.contains(encrypted.getAlgName())
                ? encrypted.getAlgParameters().toString()
                : encrypted.getAlgName();
        SecretKeyFactory secrets = SecretKeyFactory.getInstance(algorithm);
        Cipher cipher = Cipher.getInstance(algorithm);
        try {
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    secrets.generateSecret(new PBEKeySpec(password.toCharArray())),
                    encrypted.getAlgParameters());
            return encrypted.getKeySpec(cipher);
        } catch (GeneralSecurityException wrongPassword) {
            throw new UnrecoverableKeyException();
        }
    }

    // Otherwise the mistake would show only as handshakes that fail.
    private static void requirePair(PrivateKey privateKey, PublicKey publicKey) throws GeneralSecurityException {
        String algorithm = SIGNATURES.get(publicKey.getAlgorithm());
        if (algorithm != null) {
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(privateKey);
            byte[] signed = signature.sign();
            signature.initVerify(publicKey);
            if (!signature.verify(signed)) {
                throw new GeneralSecurityException("the key does not belong to the first certificate");
            }
        }
    }

    private static List<Block> blocks(String text, String kind) throws GeneralSecurityException {
        List<Block> blocks = BLOCK.matcher(text)
                .results()
                .map(match -> new Block(match.group(1).strip(), match.group(2)))
                .filter(block -> block.label().endsWith(kind))
                .toList();
        if (blocks.isEmpty()) {
            throw new GeneralSecurityException("it has no block that starts with BEGIN " + kind);
        }
        return blocks;
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }
}
