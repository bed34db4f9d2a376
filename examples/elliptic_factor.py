"""Factor the Fermat number 2**128 + 1 with stage one of Lenstra's elliptic curve method.

Points are (X, Z) pairs on Montgomery curves modulo n. A point that vanishes modulo one prime
factor of n, but not modulo the others, gives that factor away as gcd(Z, n).
"""

import math


def double(point, a24, n):
    x, z = point
    plus = (x + z) ** 2 % n
    minus = (x - z) ** 2 % n
    cross = plus - minus
    return plus * minus % n, cross * (minus + a24 * cross % n) % n


def add(p, q, difference, n):
    u = (p[0] - p[1]) * (q[0] + q[1]) % n
    v = (p[0] + p[1]) * (q[0] - q[1]) % n
    return (u + v) ** 2 % n * difference[1] % n, (u - v) ** 2 % n * difference[0] % n


def multiply(k, point, a24, n):
    low, high = point, double(point, a24, n)
    for bit in range(k.bit_length() - 2, -1, -1):
        if k >> bit & 1:
            low, high = add(low, high, point, n), double(high, a24, n)
        else:
            low, high = double(low, a24, n), add(low, high, point, n)
    return low


def is_prime(k):
    divisor = 2
    while divisor * divisor <= k and k % divisor:
        divisor += 1
    return divisor * divisor > k


def try_curve(sigma, bound, n):
    """Suyama's curve for sigma, whose order is a multiple of 12."""
    u, v = sigma * sigma - 5, 4 * sigma
    a24 = (v - u) ** 3 * (3 * u + v) * pow(16 * u**3 * v, -1, n) % n
    point = u**3 % n, v**3 % n
    for prime in range(2, bound):
        if is_prime(prime):
            power = prime
            while power * prime < bound:
                power *= prime
            point = multiply(power, point, a24, n)
    return math.gcd(point[1], n)


def main():
    n = 2**128 + 1
    sigma = 6
    while (factor := try_curve(sigma, 10_000, n)) in (1, n):
        sigma += 1
    print(f"2**128 + 1 = {factor} * {n // factor}, found on curve {sigma - 5}")


if __name__ == "__main__":
    main()
