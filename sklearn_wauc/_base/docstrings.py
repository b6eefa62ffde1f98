"""Parameter and attribute descriptions that several docstrings share."""

from inspect import cleandoc
from string import Template
from typing import TypeVar

_TEXT = {
    "supervised_weight": """
        supervised_weight : float in [0, 1], default=0.9
            The weight w of the supervised term in the objective
            ``w * R(P, N) + (1 - w) * (R(P, U) + R(U, N))``. ``R(A, B)`` is the mean
            pairwise loss of ranking A above B, and P, N and U are the positive,
            negative and unlabeled rows. It has no effect unless y has all three.""",
    "partial_fit": """
        A chunk may hold a single row or a single class. Every score is zero until two
        different labels have been seen. If a chunk raises an error, the model is left
        unchanged.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The new rows.
        y : array-like of shape (n_samples,)
            The labels of the new rows, coded as in `fit`.
        classes : array-like, default=None
            The labels to expect. If they are given, any other label raises an error.
        sample_weight : array-like of shape (n_samples,), default=None
            Sample weights. A weight of k counts as k copies of the row.

        Returns
        -------
        self
            The updated estimator.""",
    "needed_prior": """
        unlabeled_prior : float in [0, 1], default=None
            The share of positives among the unlabeled rows. It is needed if y has only
            one labelled class, so that the unlabeled rows stand in for the other. If it
            is None, they are all assumed to belong to that other class, with a warning.
            If y has both classes, the unlabeled rows are not ranked.""",
    "score": """
        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The test rows.
        y : array-like
            The test labels, coded as in `fit`.
        sample_weight : array-like of shape (n_samples,), default=None
            Sample weights. A weight of k counts as k copies of the row.

        Returns
        -------
        float
            The score. Greater is better.""",
    "labels": """
        y : array-like of shape (n_samples,)
            The labels: +1 for positive, -1 for negative and 0 for unlabeled. Any two
            distinct values also work, and the greater one is then positive.
        sample_weight : array-like of shape (n_samples,), default=None
            Sample weights. A weight of k counts as k copies of the row.""",
    "reviewed": """
        reviewed : array-like of shape (n_samples,), default=None
            Marks the rows that were labelled because a score selected them for review,
            and so are not a random sample. These rows are compared only with each
            other, and otherwise count as unlabeled. Pass a boolean mask or, better,
            each reviewed row's probability of having been drawn and 0 for the other
            rows. With probabilities, the randomly drawn rows are used to correct for
            positives that the earlier labels missed.""",
    "flagged": """
        flagged : array-like of shape (n_samples,), default=None
            Marks the rows that an earlier rule or process singled out, and whose labels
            are therefore more likely to be known. Pass a boolean mask, or the name of
            the source that flagged each row and a blank for the other rows. Rows are
            then compared mainly with rows of the same source, so that the model does
            not merely learn the old rule.""",
    "time": """
        time : array-like of shape (n_samples,), default=None
            The time of each row, as dates or numbers. The held-out AUC is then a
            forecast: later periods are scored by models fitted on earlier ones, which
            takes a second fit. If None, a date column of X is used for the forecast
            when that gives a clearly lower AUC than shuffled folds do. ``False`` turns
            this check off.""",
    "log_columns": """
        entity, time : str, default="entity" and "time"
            The names of the columns that hold each event's entity id and its time.
            Times may be dates or plain numbers.
        horizon : str, timedelta or float
            The length of the prediction window, such as ``"90d"``. An entity is
            positive at a cut-off if it has a case within this time after it. Give a
            number if the times are numbers.""",
    "log_rows": """
        every : str, timedelta, float or "auto", default="auto"
            The time between consecutive cut-offs. ``"auto"`` is half the horizon, but
            less in a short log and more in a very long one.
        quiet : str, timedelta or float, default=None
            An entity that has had no event for this long is left out of the ranking
            until its next event.""",
    "log_reading": """
        earlier_cases : bool, default=False
            Whether to build features from an entity's earlier cases too. If True, every
            later call needs ``cases``.
        encoder : TableEncoder, default=None
            An encoder whose settings say how to parse the cells. Its ``numbers``,
            ``categories``, ``dates``, ``texts`` and ``drop`` override the inferred
            column types in both the event table and the entity table.""",
    "events": """
        events : data frame or list of dicts
            The event log, with one row per event in any order. It may have other
            columns besides the entity and the time.""",
    "log_tables": """
        entities : data frame or list of dicts, default=None
            Static features: one row per entity, with the id column and any columns that
            do not change over time.
        cases : data frame or list of dicts, default=None
            The entity and time of each known case.""",
    "as_of": """
        as_of : date, str or float, default=None
            The date to treat as today. Nothing later is used. By default it is the time
            of the last event.""",
    "batch_events": """
        events : EventLog, default=None
            The additional tables and settings to use if the data is an event log.""",
    "known_at": """
        known_at : array-like of shape (n_samples,), default=None
            The time at which each label became known, or a blank if no outcome was
            reported. It requires ``time``. The forecast for a period then learns only
            from labels that were known at its start, and the folds are contiguous in
            time. Rows too recent to have an outcome are left out of training and of the
            AUC.""",
    "figure_attributes": """
        held_out_interval_ : (float, float)
            The 95% interval of `held_out_auc_`. With ``time``, it is a prediction
            interval for the AUC of the next period.
        held_out_basis_ : str
            A plain-language note on which rows `held_out_auc_` compares, and on what
            could bias it.
        periods_ : list of dict, or None
            With ``time``, one dict for each period that was forecast, with the keys
            ``start``, ``end``, ``n_rows``, ``n_positives``, ``auc``, ``low`` and
            ``high``. `held_out_auc_` is then a weighted mean of the periods' AUCs.""",
    "forecast_scores": """
        forecast_scores_ : ndarray of shape (n_samples,), or None
            With ``time``, each row's score from a model fitted on earlier periods. It
            is NaN for the earlier half of the rows, which is used only for
            training.""",
    "prior_argument": """
        unlabeled_prior : float in [0, 1] or "auto", default=None
            The share of positives among the unlabeled training rows. If it is None or
            ``"auto"``, it is estimated. The exception is a y of only 0 and 1: None then
            treats the zeros as true negatives, with a warning, and only ``"auto"``
            treats them as unlabeled.""",
    "findings": """
        findings_ : list of dict
            Problems that fitting detected in the data and adjusted for. Each dict has a
            ``kind``, a ``column`` (or None), a ``value`` and a ``message``. See
            :doc:`/trust`.""",
    "prior_attributes": """
        unlabeled_prior_interval_ : (float, float) or None
            The 95% interval of `unlabeled_prior_`, if that was estimated. It assumes
            that the labelled rows are a random sample of their class. An end that the
            labels cannot bound is 0 or 1.""",
    "scales": """
        column_scales_ : ndarray of shape (n_features,)
            The factors by which the columns are multiplied before the penalty
            ``alpha_`` is applied, so that their units do not matter. Defined only for a
            linear model with an automatic penalty.""",
    "bags": """
        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to score.
        bags : array-like of shape (n_samples,) or (n_samples, 2)
            The bag id of each row, or a two-column y of [bag label, bag id].""",
    "groups": """
        groups : array-like of shape (n_samples,), default=None
            Group ids, such as customer ids. The rows of a group stay in one fold. A row
            whose id is None, NaN or blank is a group of its own. If None, groups are
            detected from the table. Pass ``False`` if there are no groups.""",
    "rows": """
        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to score, with the same columns as in `fit`.""",
    "members": """
        members : list or "auto", default="auto"
            The models in the ensemble. The list may hold rankers of this package,
            classifiers, and the built-in members ``"linear"``, ``"additive"``,
            ``"kernel"``, ``"forest"``, ``"boosted"``, ``"histogram"``, ``"wide"``,
            ``"ngrams"``, ``"vectors"`` and ``"novelty"``. ``"auto"`` chooses by the
            table's size and column types, as described in :doc:`/raw_tables`.
            `members_` lists the members that were fitted.
        encoder : transformer, "auto" or None, default="auto"
            The transformer that turns X into a numeric matrix, which may contain NaN.
            ``"auto"`` uses :class:`~sklearn_wauc.preprocessing.TableEncoder` unless X
            is already a numeric matrix. ``None`` uses X as it is.
        embedder : str, path or transformer, default=None
            A model that adds embeddings of the free-text columns. Give the name or
            folder of a sentence-transformers model, which needs the ``text`` extra, or
            any transformer that accepts texts. See :doc:`/text`.
        cv : int, splitter, iterable of splits or "auto", default="auto"
            The cross-validation folds. An integer gives stratified folds that keep each
            of the ``groups``, and the duplicates of a row, together. ``"auto"`` is 4
            folds, or 2 if the two classes being compared have over 10,000 rows together
            and the rarer one has at least 500.""",
    "blend_effort": """
        max_samples : int, default=200000
            The maximum number of rows to fit on. In a larger table, the large label
            sets are subsampled and the rare ones are kept whole. All rows are still
            scored.
        n_jobs : int, default=None
            The number of threads. ``None`` uses as many as BLAS may use, and -1 uses
            all processors. The fitted model does not depend on it.
        random_state : int, RandomState or None, default=0
            Seeds the folds, the choice of kernel landmarks and the trees.
        verbose : int, default=0
            If positive, print progress.""",
    "monotonic_cst": """
        monotonic_cst : dict or array-like of int, default=None
            Monotonicity constraints on numeric columns: 1 if the score must never fall
            as the column rises, and -1 if it must never rise. Give a dict keyed by
            column name, or one entry per column with 0 for no constraint. A constraint
            holds exactly when the other columns are held fixed.""",
    "blend_attributes": """
        members_ : list
            The members of the ensemble: a name for each built-in member, and the fitted
            estimator for any other.
        weights_ : ndarray of shape (n_members,)
            The ensemble weight of each member. The weights sum to 1.
        member_aucs_ : ndarray of shape (n_members,)
            The out-of-fold AUC of each member on its own.
        held_out_scores_ : ndarray of shape (n_samples,)
            The out-of-fold score of each training row. Neither the members nor the
            ensemble weights behind a score saw that row's label. It is NaN for a row
            that `cv` trains on but never tests.
        encoder_ : transformer or None
            The fitted encoder.
        n_splits_ : int
            The number of folds used.
        n_samples_fit_ : int
            The number of rows that the members were fitted on.
        intercept_ : ndarray of shape (1,)
            The offset that puts a score of zero midway between the mean scores of the
            highest and the lowest label set, such as the positives and the negatives.
        classes_ : ndarray of shape (2,)
            The labels of the lowest and the highest label set, which `predict` returns.
            They are -1 and 1 if the model was fitted on ordered unlabeled sets.
        findings_ : list of dict
            Problems that fitting detected in the data and adjusted for. Each dict has a
            ``kind``, a ``column`` (or None), a ``value`` and a ``message``. See
            :doc:`/trust`.
        n_features_in_ : int
            The number of columns seen during `fit`.
        feature_names_in_ : ndarray of shape (n_features,)
            The column names seen during `fit`. Defined only if they are all
            strings.""",
    "half_life": """
        half_life : float, default=None
            The rate of forgetting in a stream that drifts: a row's weight halves each
            time this many more rows arrive. ``None`` forgets nothing.""",
    "stream": """
        alpha : float >= 0 or "auto", default="auto"
            The strength of the penalty, which applies to standardised columns.
            ``"auto"`` decreases it as more rows arrive.
        supervised_weight : float in [0, 1], default=0.9
            The weight of ranking positives above negatives, as in :class:`SAMULT`.
        step_size : float, default=1.0
            A multiplier of the step size, which already adapts to the data.""",
    "stream_attributes": """
        classes_ : ndarray of shape (2,)
            The lowest and the highest label seen so far.
        findings_ : list of dict
            Problems that fitting detected in the data and adjusted for. Each dict has a
            ``kind``, a ``column`` (or None), a ``value`` and a ``message``. See
            :doc:`/trust`.
        n_features_in_ : int
            The number of columns seen during `fit`.
        feature_names_in_ : ndarray of shape (n_features,)
            The column names seen during `fit`. Defined only if they are all
            strings.""",
    "loss": """
        loss : str or Loss, default="auto"
            The pairwise loss: ``"square"``, ``"exponential"``, ``"unhinged"``,
            ``"hinge"``, ``"squared_hinge"``, ``"ramp"``, ``"barrier_hinge"``,
            ``"logistic"``, ``"sigmoid"`` or your own
            :class:`~sklearn_wauc.losses.Loss`. ``"auto"`` is ``"sigmoid"`` for a linear
            model with at most 2,048 columns and ``alpha="auto"``. It is ``"square"``
            otherwise, and always for ordered unlabeled sets.""",
    "penalty": """
        penalty : {"adaptive", "l2"}, default="adaptive"
            The form of the penalty. ``"l2"`` is ``alpha * ||w||^2``. ``"adaptive"``
            does not depend on the columns' units. It penalises less the columns that
            separate the label sets, and the directions in which the rows have high
            variance. Kernel models always use ``"l2"``.
        alpha : float >= 0 or "auto", default="auto"
            The strength of the penalty. ``"auto"`` averages the solutions for many
            strengths, weighted by how well each would rank held-out rows.
        damp_outliers : bool or "auto", default="auto"
            Whether to downweight training rows that contain an extreme outlier. It
            applies only to a linear model with at most 2,048 columns. ``"auto"`` is
            True if ``alpha="auto"``.""",
    "kernel": """
        kernel : str or callable, default="linear"
            The kernel: ``"linear"``, ``"rbf"``, ``"laplacian"``, ``"poly"``,
            ``"precomputed"``, or a function that takes two matrices and returns the
            kernel matrix between their rows. With ``"precomputed"``, X holds the kernel
            between each row and every training row.
        gamma : float, "scale" or "auto", default="scale"
            The kernel coefficient. ``"scale"`` is ``1 / (n_features * X.var())`` and
            ``"auto"`` is ``1 / n_features``. Outliers and large column offsets are
            excluded from that variance.
        degree : int, default=3
            The degree of the polynomial kernel.
        coef0 : float, default=1.0
            The constant term of the polynomial kernel.
        n_components : int, "auto" or None, default="auto"
            The number of landmarks: the training rows on which a kernel model is
            expanded. ``None`` uses all rows, which is exact. Fewer give a Nystroem
            approximation. ``"auto"`` is 1,500, but ``WSAUC`` may stop at 500 if 250 and
            500 landmarks give nearly the same ranking.""",
    "random_state": """
        random_state : int, RandomState or None, default=None
            Seeds the random choices, such as that of the kernel landmarks.""",
    "learner_attributes": """
        loss_ : str or Loss
            The loss used.
        alpha_ : float
            The penalty strength used. If several solutions were averaged, it is a
            typical value of their strengths.""",
    "kernel_attributes": """
        dual_coef_ : ndarray of shape (1, n_landmarks)
            The coefficients of the landmarks. A kernel model has these instead of
            `coef_`.
        landmark_indices_ : ndarray of shape (n_landmarks,)
            The indices of the training rows that a kernel model uses as landmarks. A
            saved model contains those rows unchanged.
        n_components_ : int
            The number of landmarks of a kernel model.
        gamma_ : float
            The kernel coefficient used. Defined only for a built-in kernel.""",
    "iteration": """
        max_iter : int, default=1000
            The maximum number of iterations of an iterative solver. A closed-form
            solution counts as one iteration.
        tol : float, default=1e-4
            An iterative solver stops once the norm of its gradient is at most ``tol``
            times the initial norm.""",
    "network": """
        module : torch.nn.Module or callable, default=None
            The network, which is copied together with its weights, or a function of
            ``(input_shape, n_outputs)`` that builds one. The default is a multilayer
            perceptron with two hidden layers. X may have more than two axes, as images
            do.
        scale : bool, default=True
            Whether to standardise X before it enters the network. A table is
            standardised per column, and images with one mean and scale for all pixels.
        optimizer : {"adam", "pesg", "pesg_adagrad"}, default="adam"
            ``"adam"`` is AdamW. The other two are :class:`PESG`, which starts a new
            stage every three epochs.
        learning_rate : float or "auto", default="auto"
            The learning rate. ``"auto"`` is 0.001 for ``"adam"``, 0.1 for ``"pesg"``
            and 0.02 for ``"pesg_adagrad"``.
        alpha : float >= 0 or "auto", default="auto"
            The weight decay. ``"auto"`` is 1 for AdamW and 0.0001 for PESG. Lower
            it for a pretrained network.
        batch_size : int or "auto", default="auto"
            The number of rows in a batch. ``"auto"`` is ``n_samples // 16``, clipped to
            between 32 and 256.
        max_iter : int, default=100
            The maximum number of epochs, including the warm-up.
        warm_up : int, default=2
            The number of initial epochs that optimise the plain AUC, before any
            trimming, reweighting or adversarial attack starts. At most ``max_iter - 1``
            are used.
        compositional : bool, default=False
            Whether to take a cross-entropy step before each AUC step.
        early_stopping : bool, default=True
            Whether to hold out validation rows, stop once their AUC no longer improves,
            and keep the best epoch. It needs at least five validation rows or bags in
            both the low and the high label sets.
        validation_fraction : float in (0, 1), default=0.1
            The share of each label set to hold out for validation.
        n_iter_no_change : int, default=10
            The number of epochs without improvement after which training stops.
        tol : float, default=1e-4
            The smallest rise in validation AUC that counts as an improvement.
        device : str or torch.device, default="cpu"
            The device to compute on, such as ``"cuda"``. The rows are moved there one
            batch at a time.
        random_state : int, RandomState or None, default=None
            Seeds the initial weights, the batches, dropout and the validation split.
        verbose : int, default=0
            If positive, print each epoch's loss and validation AUC.""",
    "network_attributes": """
        module_ : torch.nn.Module
            The input scaling followed by the trained network, on the CPU.
        intercept_ : ndarray of shape (1,)
            The offset that puts a score of zero midway between the mean scores of the
            highest and the lowest label set, such as the positives and the negatives.
        history_ : dict of lists
            For each epoch, the mean primal ``"loss"`` and the ``"validation_auc"``.
        best_epoch_ : int
            The epoch whose weights were kept, counted from 1.
        n_iter_ : int
            The number of epochs run.
        learning_rate_, alpha_, batch_size_
            The values used, with ``"auto"`` resolved.
        classes_ : ndarray of shape (2,)
            The labels of the lowest and the highest label set, which `predict` returns.
            They are -1 and 1 if the model was fitted on ordered unlabeled sets.
        input_shape_ : tuple of int
            The shape of a row of X.
        findings_ : list of dict
            Problems that fitting detected in the data and adjusted for. Each dict has a
            ``kind``, a ``column`` (or None), a ``value`` and a ``message``. See
            :doc:`/trust`.
        n_features_in_ : int
            The number of values in one row of X.
        feature_names_in_ : ndarray of shape (n_features,)
            The column names seen during `fit`. Defined only if they are all
            strings.""",
    "n_jobs": """
        n_jobs : int, default=None
            The number of threads that process blocks of rows. ``None`` uses as many as
            BLAS may use, and -1 uses all processors. The fitted model does not depend
            on it.""",
    "verbose": """
        verbose : int, default=0
            If positive, print progress.""",
    "attributes": """
        coef_ : ndarray of shape (1, n_features)
            The weights of the features.
        intercept_ : ndarray of shape (1,)
            The offset that puts a score of zero midway between the mean scores of the
            highest and the lowest label set, such as the positives and the negatives.
        classes_ : ndarray of shape (2,)
            The labels of the lowest and the highest label set, which `predict` returns.
            They are -1 and 1 if the model was fitted on ordered unlabeled sets.
        n_iter_ : int
            The number of iterations that the solver ran.
        findings_ : list of dict
            Problems that fitting detected in the data and adjusted for. Each dict has a
            ``kind``, a ``column`` (or None), a ``value`` and a ``message``. See
            :doc:`/trust`.
        n_features_in_ : int
            The number of columns seen during `fit`.
        feature_names_in_ : ndarray of shape (n_features,)
            The column names seen during `fit`. Defined only if they are all
            strings.""",
}


_TEXT["batch_model"] = """
    model : estimator, str or path-like
        A model that was fitted on named columns, or the path of its file.
    data : str, path-like or data frame
        The table, or the path of its file."""
_TEXT["batch_options"] = """
    in_sample : bool, default=False
        If the data is the training table itself, whether to use the model's in-sample
        scores instead of the out-of-fold ones. In-sample scores are optimistic.
    outcome : str, default=None
        The class to rank, if the model has several (``--class``).
    free_text : str, default=()
        The column that holds the texts, if the model is a pipeline that was fitted on a
        plain list of texts.
    embedder : str or path-like, default=None
        The current location of the model's embedder, if it has moved.
    options : FileOptions, default=None
        How to read the files."""
_TEXT["batch_output"] = """
    id : str or list of str, default=()
        The id columns to write instead of the model's own.
    keep : str or list of str, default=()
        Additional columns to copy to the output.
    background : str, path-like or data frame, default=None
        Typical rows, which serve as the baseline when a score is explained. A model
        with a :class:`~sklearn_wauc.preprocessing.TableEncoder` has its own."""
_TEXT["reviewed_score"] = _TEXT["score"].replace(
    "\n\n        Returns",
    """
        reviewed : array-like of bool of shape (n_samples,), default=None
            Marks the rows whose labels came from a review. They count as unlabeled.

        Returns""",
)

Documented = TypeVar("Documented")


def shared_docs(item: Documented) -> Documented:
    """Replace each ``$name`` line of a docstring with the shared text."""
    if item.__doc__:
        text = {name: cleandoc(lines) for name, lines in _TEXT.items()}
        item.__doc__ = Template(cleandoc(item.__doc__)).substitute(text)
    return item
