package event

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// spaced rewrites a column name as lower-case words with a space on each side:
// "signupIP_v4" is " signup ip v 4 ". Chinese is left whole and matched by substring.
func spaced(name string) string {
	var b strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		} else if i > 0 {
			before := runes[i-1]
			startsWord := unicode.IsUpper(r) && (unicode.IsLower(before) ||
				unicode.IsUpper(before) && i+2 < len(runes) && unicode.IsLower(runes[i+1]) && unicode.IsLower(runes[i+2]))
			if startsWord || unicode.IsDigit(r) != unicode.IsDigit(before) || (r < 0x2e80) != (before < 0x2e80) {
				b.WriteByte(' ')
			}
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return " " + strings.Join(strings.Fields(b.String()), " ") + " "
}

// term matches whole English words, or Chinese anywhere. Both lists are regular expressions.
func term(english, chinese string) *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` + english + `)\b|` + chinese)
}

// vocabulary is what column names are taken to mean.
type vocabulary struct {
	outcome, currency, trait, amount, target    *regexp.Regexp
	moment, opening, creation, otherTime, later *regexp.Regexp
	account, weakAccount, sender, receiver      *regexp.Regexp
	referrer, accountFile, eventID, filler      *regexp.Regexp
	tally                                       *regexp.Regexp // a flag about identifiers, or a count of them
	judgement                                   *regexp.Regexp // a trait that may be an outcome; unlike one, it can qualify a link, as in verified_phone
	otherParty                                  *regexp.Regexp // whose identifier it is, if not the account's
	occasion                                    *regexp.Regexp // where a value was seen, which does not change what it is
	kinds                                       []kindName
}

// kindName recognises a kind of identifier. Its plain words are those that say
// nothing more than the kind: mobile and phone are one field, imei and cookie two.
type kindName struct {
	kind         Kind
	match, plain *regexp.Regexp
}

var vocabularyOnce = sync.OnceValue(newVocabulary)

func newVocabulary() *vocabulary {
	email := term(`e ?mails?(?: ?addr(?:ess)?)?|mail(?:box)?`, `(?:电子|電子)?(?:邮箱|邮件|郵箱|郵件|信箱)(?:地址)?`)
	ip := term(`ips?(?: ?addr(?:ess)?)?(?: ?v ?[46])?(?: 地址)?|ipv [46]|remote addr|(?:client|login|signup|reg)ip`, `网络地址`)
	phone := term(`(?:cell|tele|mobile)?phones?(?:number|no)?|mobile|msisdn|tel|cell|contact (?:number|no)|whatsapp`, `手机|手機|电话|電話|联系方式`)
	address := term(`address(?:es)?|addr|street|ship to`, `地址|住址`)
	card := term(`(?:credit |debit |bank |payment )?cards?(?:id|no|number|num)?|cc|pan`, `(?:银行|信用|借记|支付)?卡`)
	none := regexp.MustCompile(`$^`)
	return &vocabulary{
		outcome: term(`(?:is)?fraud\w*|labels?|class|chargebacks?|charged back|sybil|banned|blocked|blacklist\w*|flagged|suspicious|is bad|is sar|risk|ring|truth|outcome|verdict|disputed?`,
			`欺诈|标签|黑名单|拒付|风险|逾期|作弊|封禁|团伙`),
		currency: term(`currency|ccy`, `币种|货币`),
		trait: term(`type|model|brand|make|os|platform|browser|agent|ua|version|country|city|state|region|province|zip|zipcode|postcode|postal|domain|provider|carrier|isp|asn|network|scheme|bin|last 4|last four|expiry|exp|status|result|success|verified|valid|present|count|cnt|age|sex|gender|channel|category|method|tier|level|segment|plan|language|locale|timezone|name|balance|limit|score|rating|memory|prefix|issuer|funding|opt|manufacturer|vendor name|line [23]|address [23]|apt|suite|unit no|holder|length|size|resolution|enabled|confirmed|preference|location|duration|lat|lon|lng|latitude|longitude`,
			`类型|類型|型号|型號|机型|厂商|属地|发卡|品牌|系统|浏览器|版本|国家|城市|省份|地区|归属地|邮编|运营商|状态|结果|是否|次数|数量|年龄|性别|渠道|类目|类别|(?:登录|支付|注册|付款)方式|等级|姓名|名称|昵称|余额|额度|评分`),
		judgement: term(`status(?:es)?|results?|scores?|ratings?|grade|risk\w*|trust\w*|(?:un)?verif\w+|kyc|(?:in)?valid\w*|confirmed|success\w*|fail\w*|errors?|decisions?|review\w*|approv\w+|accepted|declin\w+|reject\w*|denied|bans?|block\w*|suspen\w+|frozen|locked|closed|deleted|disabled|is enabled|(?:in)?active|cancel\w*|refund\w*|disputes|default(?:ed)?|overdue|abus\w+|spam\w*|scam\w*|bot|fake|legit\w*|anomal\w+|alert\w*|flags?|reported|(?:account|user|customer|order|payment|transaction|txn|login) state`,
			`状态|狀態|结果|結果|评分|評分|评级|分数|得分|信用分|風險|风控|认证|認證|是否.*验证|核验|实名|有效|审核|审批|决策|决定|判定|成功|失败|通过|拒绝|冻结|封号|封停|禁用|注销|拉黑|退款|违约|违规|异常|可疑|举报`),
		tally:      regexp.MustCompile(`^ (?:is|has|n|num|nb|number of|unique|distinct) |^ total \w+s $|s used $|是否|数 $`),
		otherParty: term(`merchant|store|shop|restaurant|seller|server|warehouse|branch`, `商户|商家|门店|服务器`),
		amount:     term(`amount|amt|total|price|value|sum|paid|spend|gmv|revenue|usd`, `金额|金額|价格|总价|实付|总额`),
		target: term(`merchants?|products?|items?|sku|shop|store|restaurant|seller|vendor|coupon|promo|promotion|voucher|campaign|offer|listing|business|terminal|target`,
			`商户|商家|商品|产品|店铺|门店|优惠券|券码|活动|卖家`),
		moment:      term(`\w*time|\w*date|timestamp|ts|dt|when|step|day|epoch|created|registered|joined|opened|first use|first seen`, ` (?:at|on) $|时间|時間|日期|时刻`),
		opening:     term(`sign ?up\w*|signed up|regist\w+|reg|join\w*|open\w*|enrol\w+|onboard\w*|since|first use|first seen|(?:account|user|customer|member) creat\w+`, `注册|註冊|开户|開戶|入网|加入`),
		creation:    term(`creat\w+`, `创建`),
		otherTime:   term(`birth\w*|dob|expir\w+|due|valid|time (?:to|on|since|spent|in|of)|day of|duration|zone|lifetime|elapsed`, `出生|生日|到期|有效|时长|耗时|停留`),
		later:       term(`updat\w+|modif\w+|last|ship\w*|deliver\w*|end|clos\w+|refund\w*|settle\w*|load\w*|export\w*`, `更新|修改|最后|最近|发货|结束|完成|退款`),
		account:     regexp.MustCompile(`^ (?:(?:user|account|acct|acc|customer|cust|member|client|player|buyer|borrower|applicant|rider|driver|subscriber|shopper|node)(?: ?(?:id|uuid|key|no|num|number|ref|code|hash))?|u ?id|(?:用[户戶]|[账帐帳][户戶]|会员|會員|客[户戶]|买家|借款人)(?: id|编号|編號|编码|[号號]|账号|标识)?|[账帐帳][号號](?: id)?) $`),
		weakAccount: regexp.MustCompile(`^ (?:id|user ?name|login|handle|wallet(?: id| address)?|用户名|编号) $`),
		sender:      term(`from|sender|payer|source|src|orig|origin|originator|debtor|remitter|payor`, `付款(?:方|人|账|用户)|转出|汇款人|发送方|发起(?:方|人)|支付方|出款`),
		receiver:    term(`to|receiver|recipient|payee|target|dst|dest|destination|beneficiary|creditor|counterparty|counter party|peer|invitee|referee`, `收款(?:方|人|账|用户)|转入|接收(?:方|人)|对方|对手|入款|被邀请`),
		referrer:    term(`referrer|referred by|inviter|invited by`, `推荐人|邀请人`),
		accountFile: term(`accounts?|users?|customers?|members?|clients?|sign ?ups?|registrations?|profiles?`, `用户|账户|会员|客户|注册`),
		eventID:     term(`order|transaction|txn|tx|session|event|request|row|record|log|transfer|invoice`, `订单|流水|会话|日志`),
		occasion: term(`sign ?up|registration|register|reg|login|checkout|order|payment|pay|billing|bill|shipping|ship|delivery|home|first|last|client|user|customer|primary|to|from|used`,
			`注册|註冊|登[录陆入]|下单|交易|支付|收货|账单|配送|居住|家庭|常用|绑定|用户`),
		filler: term(`id|no|num|number|code`, `编号|編號|号码|[号號]`),
		kinds: []kindName{
			{Email, email, email},
			{IP, ip, ip},
			{Other, term(`iban|bank (?:account|acct)|payout|ssn|passport|national id|tax id|id (?:card|number|doc\w*)|document|licen[cs]e|wallet`, `身份证|证件|护照|银行账[户号]|钱包|支付宝|微信`), none},
			{Card, term(card.String()+`|instrument|payment (?:token|fingerprint|hash|method id)`, `卡号`), card},
			{Device, term(`devices?(?:id)?|dev id|imei|idfa|idfv|gaid|oaid|udid|android id|mac|cookie|(?:browser|canvas) (?:fingerprint|fp|id|hash)|visitor id|hardware|hwid|machine id|advertising id|install(?:ation)? id`, `设备|設備|裝置|机器码`), term(`devices?(?:id)?|dev|uuid`, `设备|設備|裝置`)},
			{Phone, phone, phone},
			{Address, address, address},
			{Device, term(`fingerprint|fp`, `指纹`), none},
		},
	}
}
