"""The group method, written from docs/methods/groups.md alone."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy import linalg, optimize, special, stats
from scipy.special import log_ndtr

RULES = {is_wide: special.roots_hermitenorm(n) for is_wide, n in ((False, 15), (True, 101))}
LEAST, MOST = 0.001**2, 4.0**2


def probit(k, n, eta):
    """The log-likelihood of counts, its two derivatives, and the expected information."""
    yes, no = log_ndtr(eta), log_ndtr(-eta)
    a, b = (np.exp(-(eta**2) / 2 - tail) / np.sqrt(2 * np.pi) for tail in (yes, no))
    second = -k * a * (a + eta) - (n - k) * b * (b - eta)
    return k * yes + (n - k) * no, k * a - (n - k) * b, second, n * a * b


def people_terms(k, n, x, parameters):
    """Each person's log-likelihood, score and observed information. The last parameter is σ².

    The fourth result is each trial's expected information less its observed.
    """
    eta, sigma = x @ parameters[:-1], np.sqrt(parameters[-1])
    mode, (nodes, weights) = np.zeros((len(k), 1)), RULES[sigma > 1]
    for _ in range(50):
        _, first, second, _ = (a.sum(1, keepdims=True) for a in probit(k, n, eta + sigma * mode))
        curvature = 1 - sigma**2 * second
        step = (sigma * first - mode) / curvature
        mode += step
        if abs(step).max() < 1e-8:
            break
    u = mode + nodes / np.sqrt(curvature)
    value, first, second, expected = probit(
        k[:, None], n[:, None], eta[:, None] + sigma * u[..., None]
    )
    log = value.sum(2) + (nodes**2 - u**2 - np.log(curvature)) / 2 + np.log(weights)
    total = np.logaddexp.reduce(log, 1)
    posterior = np.exp(log - total[:, None])
    design = np.empty((*first.shape, len(parameters)))
    design[..., :-1], design[..., -1] = x[:, None], u[..., None] / (2 * sigma)
    scores = np.einsum("iqt,iqtp->iqp", first, design)
    g = np.einsum("iq,iqp->ip", posterior, scores)
    scores -= g[:, None]
    h = -np.einsum("iqt,iqtp,iqtr->ipr", posterior[..., None] * second, design, design)
    h -= np.einsum("iq,iqp,iqr->ipr", posterior, scores, scores)
    h[:, -1, -1] += g[:, -1] / (2 * sigma**2)
    to_expected = np.einsum("iq,iqt->it", posterior, expected + second)
    return total, g, h, to_expected


def maximise(k, n, x):
    size = x.shape[2]
    most = MOST if n.sum(1).max() > 1 else LEAST

    def objective(parameters):
        value, g, *_ = people_terms(k, n, x, parameters)
        return -value.sum(), -g.sum(0)

    start = np.r_[special.ndtri(k.sum() / n.sum()), np.zeros(size - 1), min(0.1, most)]
    bounds = [(None, None)] * size + [(LEAST, most)]
    best = optimize.minimize(objective, start, jac=True, bounds=bounds, tol=1e-7).x
    free = np.r_[np.ones(size, bool), LEAST * 1.01 < best[-1] < most]
    for _ in range(3):
        _, g, h, _ = people_terms(k, n, x, best)
        best[free] += np.linalg.solve(h.sum(0)[np.ix_(free, free)], g.sum(0)[free])
    return best, free


def fit_count(k, n, x=None, of_trials=0):
    """One count's model, and the fall in its parameters without each person.

    With covariates, `x` is people by trials by (1, the trials' covariates, the people's).
    """
    if x is None:
        k, n, x = k[:, None], n[:, None], np.ones((len(k), 1, 1))
    best, free = maximise(k, n, x)
    _, g, h, to_expected = people_terms(k, n, x, best)
    slopes = np.arange(1, 1 + of_trials)
    within = x[..., slopes]
    h[:, slopes[:, None], slopes] += np.einsum("it,itp,itr->ipr", to_expected, within, within)
    inverse = np.zeros(h.shape[1:])
    inverse[np.ix_(free, free)] = np.linalg.inv(h.sum(0)[np.ix_(free, free)])
    w = h[:, 0, 0]
    leverage = np.repeat(w[:, None] / w.sum(), len(best), 1)
    for z in x[:, 0, 1 + of_trials :].T:
        leverage[:, np.setdiff1d(range(len(best)), slopes)] += (w * z**2 / (w @ z**2))[:, None]
    step = g @ inverse
    falls = step / (1 - leverage)
    distance = (step * g).sum(1)
    refitted = []
    for i in np.flatnonzero((leverage[:, 0] > 0.5) | (distance > 0.1 * len(best))):
        rest = [np.delete(a, i, 0) for a in (k, n, x)]
        if 0 < rest[0].sum() < rest[1].sum():
            again = maximise(*rest)[0]
            if abs(again[0]) < 6 and again[-1] < MOST:
                falls[i] = best - again
                refitted.append(i)
    return SimpleNamespace(
        k=k,
        n=n,
        x=x,
        best=best,
        mu=best[0],
        variance=best[-1],
        g=g[:, 0],
        w=w,
        score=g,
        inverse=inverse,
        falls=falls,
        refitted=refitted,
    )


def gradient(function, at, step=1e-4):
    return (
        np.array([function(at + e) - function(at - e) for e in step * np.eye(len(at))]) / step / 2
    )


def d_prime(mu):
    return mu[1] - mu[0]


def criterion(mu):
    return -(mu[0] + mu[1]) / 2


def condition(trials, measure=d_prime, cuts=1):
    """One condition of one group. The μs are the noise trials' cuts, then the signal trials'."""
    fits, classes = [], []
    people, person = np.unique(trials["person"], return_inverse=True)
    signal, answer = trials["signal"].to_numpy(), trials["answer"].to_numpy()
    for kind in (0, 1):
        for cut in range(cuts):
            n = np.bincount(person, signal == kind)
            fits.append(fit_count(np.bincount(person, (signal == kind) & (answer > cut)), n))
            classes.append(kind)
    mu = np.array([fit.mu for fit in fits])
    slope = gradient(measure, mu)
    falls = slope @ [fit.falls[:, 0] for fit in fits]
    return SimpleNamespace(
        trials=trials,
        fits=fits,
        classes=classes,
        mu=mu,
        slope=slope,
        theta=measure(mu),
        falls=pd.Series(falls, people),
        n=len(people),
    )


def rating_table(mu):
    """The average participant's proportions: a row for noise and a row for signal."""
    rates = -np.sort(-special.ndtr(mu.reshape(2, -1)))
    return -np.diff(rates, prepend=1, append=0)


def fit_ratings(table, model, least_recollection=-1):
    """The mean, SD, recollection and log-likelihood of a rating model."""

    def unpack(x):
        sd = np.exp(x[1]) if model == "unequal_variance" else 1
        return x[0], sd, x[1] if model == "dual_process" else 0

    def predicted(x):
        mean, sd, recollection = unpack(x)
        hits = recollection + (1 - recollection) * special.ndtr((mean - x[2:]) / sd)
        return -np.diff([special.ndtr(-x[2:]), hits], prepend=1, append=0).ravel()

    x = np.r_[1, 0, special.ndtri(table[0].cumsum()[:-1] / table[0].sum())]
    totals = np.repeat(table.sum(1), table.shape[1])
    for _ in range(50):
        p, slopes = predicted(x), gradient(predicted, x, 1e-5)
        step = np.linalg.pinv(slopes * totals / p @ slopes.T) @ slopes @ (table.ravel() / p)
        x += step
        if abs(step).max() < 1e-10:
            break
    if unpack(x)[2] < least_recollection:
        return fit_ratings(table, "equal_variance")
    return *unpack(x), table.ravel() @ np.log(predicted(x))


def with_covariates(trials, study, measure, of_trials, of_people):
    """One condition's mean, then its slope on each covariate. Everyone has as many trials."""
    names, people = of_trials + of_people, trials["person"].unique()
    fits, centres = [], []
    for _, kind in trials.groupby("signal"):
        x = kind[names].to_numpy().reshape(len(people), -1, len(names))
        own = np.where(np.isin(names, of_trials), x.mean(1, keepdims=True), x.mean((0, 1)))
        k = kind["answer"].to_numpy().reshape(len(people), -1)
        fits.append(fit_count(k, np.ones_like(k), np.insert(x - own, 0, 1, 2), len(of_trials)))
        centres.append(x.mean((0, 1)))
    middle, steps = study[names].mean().to_numpy(), np.diag(0.05 * study[names].std())

    def values(parameters):
        def at(x):
            rows = parameters.reshape(2, -1)
            return measure(rows[:, 0] + np.sum(rows[:, 1:] * (x - centres), 1))

        slopes = [(at(middle + e) - at(middle - e)) / (2 * e.sum()) for e in steps]
        return np.array([at(middle), *slopes])

    best = np.concatenate([fit.best[:-1] for fit in fits])
    falls = np.hstack([fit.falls[:, :-1] for fit in fits]) @ gradient(values, best)
    return [
        SimpleNamespace(theta=theta, falls=pd.Series(fall, people), n=len(people))
        for theta, fall in zip(values(best), falls.T, strict=True)
    ]


def pseudo_values(one):
    return one.theta + (one.n - 1) * (one.falls - one.falls.mean())


def spread(one):
    """The `sd`, on the scale of the condition's measure."""
    sigma = np.diag([fit.variance * (fit.variance > 1.01 * LEAST) for fit in one.fits])
    for i, a in enumerate(one.fits):
        for j, b in enumerate(one.fits[:i]):
            odds = sorted(log_ndtr(mu) - log_ndtr(-mu) for mu in (a.mu, b.mu))
            rho = np.exp((odds[0] - odds[1]) / 2) * (one.classes[i] == one.classes[j])
            noise = np.sqrt(a.w * (1 - a.w * a.variance) * b.w * (1 - b.w * b.variance))
            most = np.sqrt(sigma[i, i] * sigma[j, j])
            both = np.sum(a.g * b.g - rho * noise) / (a.w @ b.w)
            sigma[i, j] = sigma[j, i] = np.clip(both, -most, most)
    return np.sqrt(max(one.slope @ sigma @ one.slope, 0))


def people_covariance(conditions):
    """V for the conditions of one group."""
    columns = [np.sqrt(1 - 1 / c.n) * (c.falls - c.falls.mean()) for c in conditions]
    d = pd.concat(columns, axis=1).fillna(0).to_numpy()
    return d.T @ d


def samples(groups):
    """The means of groups of conditions, and each group's covariance and degrees of freedom."""
    blocks = [people_covariance(group) for group in groups]
    parts = [
        (linalg.block_diag(*(b * (b is block) for b in blocks)), min(c.n for c in group) - 1)
        for block, group in zip(blocks, groups, strict=True)
    ]
    return np.array([c.theta for group in groups for c in group]), parts


def trial_falls(one):
    """The fall in a condition's mean without each of its trials."""
    person = np.unique(one.trials["person"], return_inverse=True)[1]
    falls, cuts = np.zeros(len(person)), len(one.fits) // 2
    for index, (fit, kind, slope) in enumerate(zip(one.fits, one.classes, one.slope, strict=True)):
        mine = one.trials["signal"].to_numpy() == kind
        above = one.trials["answer"].to_numpy() > index % cuts
        shrink = 1 - fit.variance * fit.w / fit.n[:, 0]
        for yes in (0, 1):
            k = np.clip(fit.k - yes, 0, fit.n - 1)
            score = people_terms(k, fit.n - 1, fit.x, fit.best)[1]
            fall = slope * ((fit.score - score) @ fit.inverse[0]) * shrink
            falls += mine * (above == yes) * fall[person]
    return falls


def item_covariances(conditions, falls=trial_falls):
    """V_items and V_both."""
    columns = []
    for one in conditions:
        trials = one.trials.assign(e=falls(one))
        lists = trials.groupby("signal")
        share = trials.groupby(["signal", "item"])["e"].transform("size")
        share = share / lists["e"].transform("size")
        scale = np.sqrt((1 - 1 / lists["item"].transform("nunique")) / (1 - 1 / one.n))
        e = (trials["e"] - lists["e"].transform("mean")) * scale / (1 - share)
        columns.append(e.groupby([trials["person"], trials["item"]]).sum())
    e = pd.concat(columns, axis=1).fillna(0)
    by_item = e.groupby("item").sum()
    return by_item, e.to_numpy().T @ e.to_numpy()


def item_samples(contrasts, conditions, sets, falls=trial_falls):
    """The samples of items, and λ. `sets` holds each set's items and its shortest list's length."""
    c = np.atleast_2d(contrasts)
    by_item, both = item_covariances(conditions, falls)
    own = [by_item.loc[list(items)].to_numpy() for items, _ in sets]
    own = [e.T @ e for e in own]
    share = max(1 - np.trace(c @ both @ c.T) / np.trace(c @ sum(own) @ c.T), 0)
    return [(v, m - 1) for v, (_, m) in zip(own, sets, strict=True)], share


def satterthwaite(c, parts, items=(), share=0):
    total = c @ (sum(v for v, _ in parts) + share * sum(v for v, _ in items)) @ c.T
    terms = [np.sum((c @ v @ c.T) ** 2) / df for v, df in [*parts, *(items if share else ())]]
    return total, np.trace(total) ** 2 / sum(terms)


def t_test(weights, theta, parts, *items):
    """The estimate, its standard error, the degrees of freedom and p."""
    variance, df = satterthwaite(np.atleast_2d(weights), parts, *items)
    estimate, se = np.dot(weights, theta), np.sqrt(variance.item())
    return estimate, se, df, 2 * stats.t.sf(abs(estimate) / se, df)


def scaled(contrasts, sizes):
    return np.linalg.solve(np.linalg.cholesky(contrasts / sizes @ contrasts.T), contrasts)


def f_test(c, theta, parts, *items):
    """F, its two degrees of freedom and p."""
    m, df2 = satterthwaite(c, parts, *items)
    f, df1 = np.sum((c @ theta) ** 2) / m.trace(), m.trace() ** 2 / (m @ m).trace()
    return f, df1, df2, stats.f.sf(f, df1, df2)


def simulate(seed, people=30, trials=20, levels=1, groups=1, cuts=(0.5,), sd=0.5, item_sd=0.0):
    """Trials in which nobody stands out: people are spread evenly, and so is each one's noise.

    Each later group has three more people, and each item is in every level.
    """
    rng = np.random.default_rng(seed)
    sizes = people + 3 * np.arange(groups)
    shape = sizes.sum(), levels, 2, trials
    person, level, signal, item = np.indices(shape).reshape(4, -1)
    group, item = np.repeat(range(groups), sizes)[person], item + trials * signal
    own = rng.choice([-sd, sd], (shape[0], 1, 2)) + rng.uniform(-0.4, 0.4, shape[:3]) * sd
    noise = special.ndtri((np.arange(trials) + rng.random((*shape[:3], 1))) / trials)
    evidence = (own[..., None] + rng.permuted(noise, axis=-1)).ravel()
    evidence += signal * (1 + 0.15 * level + 0.1 * group)
    evidence += rng.normal(0, item_sd, (2 * trials, levels))[item, level]
    columns = {"person": person, "group": group, "level": level, "signal": signal, "item": item}
    return pd.DataFrame(columns | {"answer": np.searchsorted(cuts, evidence)})
